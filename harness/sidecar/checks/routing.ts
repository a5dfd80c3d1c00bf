import { eachInTurn } from "../../runner/outcomes.ts";
import type { Reply } from "../http/exchange.ts";
import { fixturePath, hasFixtures, sendCall } from "../steps/calls.ts";
import { expectError, expectOk, relyingOn, unexpected } from "../steps/expect.ts";
import { odd, read, rowsOf } from "../steps/routes.ts";
import { ABSENT_TOOL, CALL_NOTHING, CANCEL_NOTHING, HEALTH, hasBody, isExtension } from "../steps/rows.ts";
import { unique } from "../steps/sidecar.ts";
import { Tally } from "../steps/tally.ts";
import { type Check, check, column } from "./check.ts";

const NOWHERE = unique("no-route");

function expectMethodRefused(reply: Reply): void {
  if (reply.status !== 404 && reply.status !== 405) throw unexpected(reply, "404 or 405");
}

export const ROUTING_CHECKS: Check[] = [
  check("routing.unknown-route", async (s) => {
    await eachInTurn(["/", "/health/", "/health-", "/tools-", "/state-", "/events-", "/events/"], async (path) =>
      expectError(await s.get(path + NOWHERE, { note: `(made up from ${path})` }), "not_found"),
    );
    for (const { method, path, json } of rowsOf(s).filter((row) => row !== CALL_NOTHING)) {
      const near = [`/${NOWHERE}${path}`, ...(isExtension({ method, path }) ? [`${path}-${NOWHERE}`] : [])];
      for (const other of near) expectError(await s.send({ method, path: other, json: json && {} }), "not_found");
    }
    expectError(await s.post(`/${NOWHERE}`, {}), "not_found");
    // With no invokeId, so that the real route would answer 400 and not the same 404.
    expectError(await s.post(`/cancel-${NOWHERE}`, {}), "not_found");
  }),
  column("routing.wrong-method", {}, async (s, row) => {
    // A live agent might take these for an order to change or forget something.
    const writing = row === HEALTH || row === CANCEL_NOTHING || hasFixtures(s, "echo") ? ["PUT", "DELETE"] : [];
    for (const method of [hasBody(row) ? "GET" : "POST", ...writing])
      expectMethodRefused(await s.send({ method, path: row.path, ...(method === "POST" && { json: {} }) }));
  }),
  check("routing.only-post-calls", { needs: ["echo", "log"] }, async (s) => {
    const tally = new Tally(s);
    const path = fixturePath("echo");
    expectMethodRefused(await s.get(path));
    expectMethodRefused(await s.send({ method: "PUT", path, json: { args: { text: "put", key: tally.key } } }));
    await tally.expect({ started: 0 });
  }),
  check("routing.malformed-path", { phase: "harmful" }, async (s) => {
    const reads = ["/state/%zz", "/state/%E0%A4%A"].map((path) => odd("GET", path));
    await eachInTurn([...reads, odd("POST", `/tools/${ABSENT_TOOL}%zz`)], async (request) => {
      const reply = await s.send(request);
      if (reply.status < 400 || reply.status > 499) throw unexpected(reply, "a status from 400 to 499");
    });
  }),
  check("routing.escaped-name", { calls: 1 }, async (s) => {
    await relyingOn(["state.subsystem-wrapped"], async () => expectOk(await read(s, "/state/%74odos")));
    await relyingOn(["state.unknown-subsystem"], async () =>
      expectError(await read(s, "/state/%2574odos"), "unknown_subsystem"),
    );
    if (!hasFixtures(s, "echo")) return;
    const callWith = (hyphen: string) =>
      sendCall(s, { method: "POST", path: fixturePath("echo").replace("-", hyphen), json: { args: { text: "x" } } });
    expectOk(await callWith("%2D"));
    await relyingOn(["invoke.unknown-tool"], async () => expectError(await callWith("%252D"), "not_invocable"));
  }),
];
