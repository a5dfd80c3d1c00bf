import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { controlRoutes } from "../../mock-server/control/routes.ts";
import { DISRUPTIONS, FAULT_KINDS } from "../../specs/control.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";
import { call, eventually, mockFor, saved, send, textOf } from "./support.ts";

const [smallest, tools, timeline, holds] = codeBlocks("docs/scenarios.md", "yaml");

test.skipIf(process.platform === "win32")("the commands of the guides work, on free ports", async () => {
  const [start, create] = codeBlocks("docs/mock.md", "sh");
  const [fault] = codeBlocks("docs/control-api.md", "sh");
  const child = cli(start.trim().replace(/410\d/g, "0").split(" ").slice(1), { cwd: scratchFolder() });
  onTestFinished(() => void child.kill());
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await eventually(() => expect(output).toContain("Discovery"));
  const [port, controlPort] = output.match(/(?<=127\.0\.0\.1:)\d+/g);
  const run = (command) =>
    execa(command.replace("4100", port).replace("4101", controlPort), { shell: true, env: { no_proxy: "*" } });
  expect((await run(create)).stdout).toContain("Created #4: Try the mock");
  await run(fault);
  expect((await send({ origin: `http://127.0.0.1:${port}`, token: "dev" }, "/state")).status).toBe(500);
});

test("the smallest scenario serves its state and its tool", async () => {
  const mock = await mockFor({ scenario: saved("s.yaml", smallest) });
  expect(mock.state().todos).toEqual([{ id: "0", subject: "Write the docs", status: "pending" }]);
  expect([textOf(await call(mock, "deploy", { env: "a" })), (await call(mock, "deploy")).status]).toEqual([
    "Deployed",
    400,
  ]);
});

test("the example of tools has its cases, sequence and rules", async () => {
  const mock = await mockFor({ scenario: saved("s.yaml", tools) });
  const answers = [];
  for (const env of ["test", "prod", "prod", "legacy"]) {
    const reply = await call(mock, "deploy", { env });
    answers.push(reply.error ?? textOf(reply));
  }
  expect(answers).toEqual([
    "Deployed to test",
    "The registry is down",
    "Deployed at the second try",
    "That host is retired",
  ]);
});

test("the example of a timeline ticks and replies", async () => {
  const mock = await mockFor({ scenario: saved("s.yaml", timeline), clock: "manual" });
  await send(mock, "/conversation/messages", { text: "run the TESTS" });
  await mock.advance(10_000);
  expect([mock.journal({ name: "tick" }).length, mock.state().approvalMode]).toEqual([10, "acceptEdits"]);
  expect(mock.status().approvals).toMatchObject([{ tool: "bash" }]);
});

test("the example of holds reaches each in turn", async () => {
  const mock = await mockFor({ scenario: saved("s.yaml", holds) });
  const deploying = call(mock, "deploy");
  await send(mock, "/conversation/messages", { text: "Go" });
  for (const name of ["built", "uploaded", "half", "said", "running"])
    await mock.reached(name).then(() => mock.release(name));
  expect(textOf(await deploying)).toBe("Deployed");
});

test("the example of a module runs its handler", async () => {
  const mock = await mockFor({ scenario: saved("s.ts", codeBlocks("docs/scenarios.md", "ts")[0]) });
  expect([textOf(await call(mock, "deploy", { env: "a" })), mock.state().goal]).toEqual(["Deployed to a", null]);
});

test("the example of the control API passes its own assertions, and exits", async () => {
  const script = saved("example.js", codeBlocks("docs/control-api.md", "js")[0], consumerProject());
  expect(await execa(process.execPath, [script], { reject: false })).toMatchObject({ exitCode: 0, stderr: "" });
});

test("the guide to the control API names every route and fault", () => {
  const guide = readFileSync(join(ROOT, "docs/control-api.md"), "utf8");
  const names = [controlRoutes({}), FAULT_KINDS, DISRUPTIONS].flatMap(Object.keys);
  expect(names.filter((name) => !guide.includes(`| \`${name}\``))).toEqual([]);
});
