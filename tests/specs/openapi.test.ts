import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createConfig, lintFromString } from "@redocly/openapi-core";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { controlRoutes } from "../../mock-server/control/routes.ts";
import { createCore } from "../../mock-server/core/index.ts";
import { FEED_PATH } from "../../specs/control.ts";
import { CONTROL_ROUTES, SIDECAR_ROUTES } from "../../specs/routes.ts";
import { eachNode } from "../../specs/schema-node.ts";
import { call, listen, mockFor, send } from "../mock/support.ts";
import { ROOT } from "../support/cli.ts";

const textOf = (name) => readFileSync(join(ROOT, "specs", name), "utf8");

test.for(["openapi.json", "control-openapi.json"])("%s passes Redocly's strict rules", async (name) => {
  const config = await createConfig({ extends: ["recommended-strict"] });
  const problems = await lintFromString({ source: textOf(name), absoluteRef: name, config });
  expect(problems.map(({ ruleId, message, location }) => `${ruleId} ${location[0].pointer}: ${message}`)).toEqual([]);
});

test.for(["openapi.json", "control-openapi.json"])("every object of %s says which fields it may have", (name) => {
  const shapeless = [];
  eachNode({ $defs: JSON.parse(textOf(name)).components.schemas }, (node) => {
    // Code generators take such a one for an object that has no fields.
    if ([node.type].flat().includes("object") && !node.properties && !node.additionalProperties) shapeless.push(node);
  });
  expect(shapeless).toEqual([]);
});

test("the table has the mock's routes, and no others", () => {
  const sorted = (routes) => Object.keys(routes).toSorted();
  expect(sorted(SIDECAR_ROUTES)).toEqual(
    sorted({ ...createCore({}).router.routes, "POST /conversation/messages": {} }),
  );
  expect(sorted(CONTROL_ROUTES)).toEqual(sorted({ ...controlRoutes({}), [`GET ${FEED_PATH}`]: {} }));
});

/** Talks to a server, and holds each exchange to a description. A field that it does not name fails too. */
function describedBy(name, server) {
  const { paths, components } = JSON.parse(textOf(name).replaceAll("#/components/schemas/", "api#/$defs/"));
  const $defs = components.schemas;
  eachNode({ $defs }, (node) => {
    if (node.properties && !node.additionalProperties) node.additionalProperties = false;
  });
  const ajv = new Ajv2020({ strict: false, allErrors: true, code: { optimize: false } }).addSchema({ $defs }, "api");
  const problems = (schema, value) => (ajv.validate(schema, value) ? [] : [ajv.errorsText()]);
  const untried = new Set(Object.values(paths).flatMap((methods) => Object.values(methods)));

  function operationAt(method, url) {
    const [path] = url.split("?");
    const template = Object.keys(paths).find((key) => new RegExp(`^${key.replace(/\{\w+\}/, "[^/]+")}$`).test(path));
    return paths[template][method];
  }

  return {
    untried: () => [...untried].map(({ summary }) => summary),
    async send(expected, path, body, init) {
      const operation = operationAt(body === undefined ? "get" : "post", path);
      const { status, headers, ...envelope } = await send(server, path, body, init);
      expect(status, `${path}: ${envelope.error}`).toBe(expected);
      const { schema, examples } = operation.responses[status].content[headers.get("content-type").split(";")[0]];
      expect(problems(schema, envelope), path).toEqual([]);
      if (envelope.ok) untried.delete(operation);
      else expect(Object.keys(examples), path).toContain(envelope.code);
      const bodySchema = operation.requestBody?.content["application/json"].schema;
      if (envelope.ok && bodySchema) expect(problems(bodySchema, body), path).toEqual([]);
      return envelope.result;
    },
    /** Reads a stream until an event of each name has come. */
    async follow(path, ...names) {
      const operation = operationAt("get", path);
      const stream = await listen(server, path);
      for (const name of names) await stream.next(name);
      const { schema } = operation.responses[200].content[stream.response.headers["content-type"].split(";")[0]];
      for (const { name, data } of stream.events) expect(problems(schema, { event: name, data }), name).toEqual([]);
      untried.delete(operation);
    },
  };
}

test("the mock answers every route of a sidecar as openapi.json says", async () => {
  const mock = await mockFor();
  const api = describedBy("openapi.json", mock);
  for (const path of ["/health", "/tools", "/state", "/state/todos"]) await api.send(200, path);
  await api.send(200, "/tools/todo", { args: { action: "create", subject: "Describe the API" } });
  await api.send(200, "/conversation/messages", { text: "Hello" });
  await api.send(200, "/conversation");

  const waiting = { args: { ms: 600_000 }, invokeId: "slow" };
  const cancelled = api.send(499, "/tools/conformance-wait", waiting);
  await api.follow("/events", "state.changed", "tool.invoked", "tool.progress", "todo.updated");
  await api.send(409, "/tools/conformance-wait", waiting);
  await api.send(200, "/cancel", { invokeId: "slow" });
  await cancelled;
  await api.follow("/conversation/events", "turn", "snapshot");

  await api.send(403, "/health", undefined, { headers: { authorization: "Bearer wrong" } });
  await api.send(404, "/state/weather");
  await api.send(404, "/tools/read", {});
  await api.send(400, "/tools/todo", { args: {} });
  await api.send(400, "/tools/todo", []);
  await api.send(403, "/tools/conformance-denied", {});
  await api.send(500, "/tools/conformance-fail", { args: { message: "No" } });
  await api.send(400, "/cancel", {});
  await api.send(404, "/cancel", { invokeId: "slow" });
  await api.send(400, "/conversation/messages", { text: " " });
  await mock.setFaults({ noSession: true });
  for (const path of ["/state", "/state/goal"]) await api.send(503, path);
  expect(api.untried()).toEqual([]);
});

test("the mock answers every route of its control API as control-openapi.json says", async () => {
  const mock = await mockFor({ scenario: "approvals", clock: "manual" });
  const api = describedBy("control-openapi.json", mock.control);
  const calls = [call(mock, "plan-enter"), call(mock, "ask-user-question", { questions: [{ question: "Why?" }] })];
  const [approval, question] = [await mock.nextApproval(), await mock.nextQuestion()];
  await api.send(200, "/api/status");
  await api.send(200, `/api/approvals/${approval.id}`, { allow: false, reason: "Not today" });
  await api.send(200, `/api/questions/${question.id}`, { answers: ["Because"] });
  await Promise.all(calls);
  await api.send(200, "/api/use", { scenario: { tools: { "plan-status": { hold: "here" } } } });
  const held = call(mock, "plan-status");
  await api.send(200, "/api/calls/wait", { name: "plan-status", args: {}, timeoutMs: 60_000 });
  await api.send(200, "/api/holds/reached", { name: "here", timeoutMs: 60_000 });
  await api.send(200, "/api/holds/release", { name: "here" });
  await held;
  await api.send(200, "/api/calls");
  await api.send(200, "/api/stop", { crash: true });
  await api.send(200, "/api/start", { keepState: true });
  await api.send(200, "/api/events", { name: "ping", payload: 1 });
  await api.send(200, "/api/state", { goal: null });
  await api.send(200, "/api/conversation", { kind: "result", result: { subtype: "success" } });
  await api.send(200, "/api/journal");
  await api.send(200, "/api/journal/wait", { name: "ping", timeoutMs: 60_000 });
  await api.follow("/api/feed", "exchange", "event", "status");
  await api.send(200, "/api/faults", { errors: [{ route: "GET /state", times: 1 }] });
  await api.send(200, "/api/faults");
  await api.send(200, "/api/disrupt", { disruption: "drop-streams" });
  await api.send(200, "/api/clock", { advanceMs: 1 });
  await api.send(200, "/api/scenario", { scenario: { state: { todos: [] } } });
  await api.send(200, "/api/scenario", { name: "empty" });
  for (const path of ["/api/journal/clear", "/api/reset", "/api/restart"]) await api.send(200, path, {});

  await api.send(400, "/api/disrupt", { disruption: "flood" });
  await api.send(200, "/api/state/swap", { expected: { goal: "another" }, next: { goal: null } });
  await api.send(200, "/api/faults/change", { set: { crlf: false }, addError: { route: "/health", times: 1 } });
  await api.send(404, "/api/approvals/gone", { allow: true });
  await api.send(408, "/api/calls/wait", { name: "never", timeoutMs: 1 });
  await api.send(408, "/api/holds/reached", { name: "never", timeoutMs: 1 });
  await api.send(408, "/api/journal/wait", { name: "never", timeoutMs: 1 });
  expect(api.untried()).toEqual([]);
});
