import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";

const TYPED = `${codeBlocks("docs/client.md", "ts").find((block) => block.startsWith("// typed.ts"))}
import { createStore } from "ucl-conformance/client";
import { defineTool } from "ucl-conformance/mock";
import { createMock } from "ucl-conformance/mock/browser";
import { test as plainTest, typedTest } from "ucl-conformance/playwright";
import { ucl } from "ucl-conformance/vite";

client.invoke("plan-enter");
client.invoke("teammate", { tasks: [{ prompt: "Look" }] }, { timeoutMs: 1 });
createStore(client).getSnapshot().state?.todos[0].subject satisfies string | undefined;
(await client.sendMessage("Hi")).turnId satisfies string;
// @ts-expect-error
client.invoke("todo", { acton: "list" });
// @ts-expect-error
client.invoke("deploy");

mock.state().todos[0].subject satisfies string;
mock.calls("deploy")[0].args.env satisfies string;
for (const call of mock.calls()) if (call.name === "deploy") call.args.env satisfies string;
(await mock.waitForCall("todo", { filter: { status: "pending" } })).args.action satisfies string;
mock.use({ tools: { todo: { hold: "here" }, deploy: { handler: ({ env }) => env } } });
// @ts-expect-error
mock.waitForCall("todo", { acton: "list" });
// @ts-expect-error
mock.calls("tood");
// @ts-expect-error
mock.setState({ approvalMode: "never" });
// @ts-expect-error
mock.use({ tools: { tood: {} } });
// @ts-expect-error
defineScenario<PiState, Tools>({ tools: { todo: { cases: [{ when: { acton: "list" } }] } } });
// @ts-expect-error
defineScenario<PiState>({ state: { todos: [{ titel: "x" }] } });
// @ts-expect-error
defineScenario<PiState>({ tools: { a: { sequence: [{ state: { goal: { txet: "x" } } }] } } });
// @ts-expect-error
defineScenario<PiState>({ timeline: [{ state: { approvalMode: "never" } }] });
// @ts-expect-error
defineScenario<PiState, Tools>({ permissions: [{ tool: "depoly", action: "deny" }] });
defineScenario<PiState, Tools>({ permissions: [{ tool: "plan-*", action: "ask" }, { tool: "deploy", action: "ask" }] });

const count = defineTool<{ env: string }, PiState>({ handler: (_, { state }) => state().todos[0].subject });
defineScenario<PiState, Tools>({ tools: { deploy: count } });
defineScenario<PiState>({ conversation: { replies: [{ steps: (_, { state }) => [{ text: state().plan.text }] }] } });
(await createMock<PiState, Tools>({ scenario })).state().goal?.text satisfies string | undefined;
ucl({ scenario });
plainTest.use({ scenario });
typedTest<PiState, Tools>()("typed", async ({ mock, page }) => page.goto(mock.calls("deploy")[0].args.env).then());
`;

const UNTYPED = `
import { createClient, type UclClient } from "ucl-conformance/client";
import { defineScenario, defineTool, type Mock, type Scenario, type StatePatch, type StateSwap, startMock } from "ucl-conformance/mock";
import type { PiState } from "ucl-conformance/pi";

const client = createClient<PiState>({ url: "/ucl" });
const invoke = <Name extends string>(name: Name, args: Record<string, unknown>) => client.invoke(name, args);
invoke("its-own", { anything: 1 });
const held: ReturnType<typeof createClient> = createClient({ url: "/ucl" });
held.invoke("its-own");
const other: UclClient<PiState> = client;

declare const [plain, patch, swap]: [Scenario, StatePatch, StateSwap];
const tools = { a: defineTool<{ n: number }>({ handler: ({ n }, { setState }) => String(n + Number(setState(patch))) }) };
const mock = await startMock({ scenario: defineScenario({ state: { todos: [1] }, tools }) });
mock.setState({ todos: "anything" });
mock.swapState(swap);
mock.useScenario(plain);
mock.useScenario({ tools: { b: { handler: (args) => String(args.any) } } });
const again: Mock = await startMock({ scenario: plain });
const ofItsReturn: Awaited<ReturnType<typeof startMock>> = again;
ofItsReturn.setState(patch);
ofItsReturn.state().sessionId satisfies string | null;
const options: Parameters<typeof startMock>[0] = { scenario: { tools: { c: { handler: (args) => String(args.any) } } } };
const all: Mock[] = await Promise.all([options, options].map(startMock));
const asMock: Mock = ofItsReturn;
`;

test("given types catch mistakes, and a program without them takes anything", async () => {
  const cwd = consumerProject("vite", "@types");
  mkdirSync(join(cwd, "node_modules/@playwright"));
  symlinkSync(join(ROOT, "node_modules/@playwright/test"), join(cwd, "node_modules/@playwright/test"), "junction");
  const compilerOptions = { strict: true, noEmit: true, module: "preserve", target: "es2022", skipLibCheck: true };
  const files = { "tsconfig.json": JSON.stringify({ compilerOptions }), "typed.ts": TYPED, "untyped.ts": UNTYPED };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  expect(await execa(process.execPath, [tsc], { cwd, reject: false })).toMatchObject({ stdout: "", exitCode: 0 });
});
