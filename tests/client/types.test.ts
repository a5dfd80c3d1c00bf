import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { ROOT } from "../support/cli.ts";
import { consumerProject } from "../support/docs.ts";

const GUI = `
import { createClient, createStore, isEvent, type SidecarEvent, type UclClient } from "ucl-conformance/client";
import type { PiState } from "ucl-conformance/pi";

const pi = createClient<PiState>({ url: "/ucl" });
(await pi.subsystem("todos"))[0].subject satisfies string;
createStore(pi).getSnapshot().state?.goal?.text satisfies string | undefined;
// @ts-expect-error A todo has no such field.
(await pi.state()).todos[0].titel;
pi.followEvents({
  onEvent(event) {
    if (event.name === "todo.updated") event.data.tasks[0].subject satisfies string;
    if (isEvent(event, "tool.invoked")) event.data.ok satisfies boolean;
    // @ts-expect-error That is another event's field.
    if (event.name === "plan.mode") event.data.tasks;
    // @ts-expect-error Nothing is known of this event.
    if (event.name === "todo.udpated") event.data.tasks;
  },
});

type Events = { deployed: { env: string }; "tool.progress": { partial: { percent: number } } };
const own = createClient<{ todos: string[] }, Events>({ url: "/ucl" });
(await own.state()).sessionId satisfies string | null;
own.followEvents({ onEvent: (event) => event.name === "deployed" && event.data.env.length });
own.invoke("deploy", {}, { onProgress: ({ percent }) => percent satisfies number });

const plain: UclClient = createClient({ url: "/ucl" });
plain.followEvents({ onEvent: (event: SidecarEvent) => event.data as string });
// @ts-expect-error The protocol leaves it unknown.
(await plain.state()).todos.length;
`;

it("types the state and the events, in a browser project that has no types of Node", async () => {
  const cwd = consumerProject();
  const compilerOptions = { strict: true, noEmit: true, module: "preserve", target: "es2022", types: [] };
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  writeFileSync(join(cwd, "gui.ts"), GUI);
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const { stdout, exitCode } = await execa(process.execPath, [tsc, "--listFiles"], { cwd, reject: false });
  expect(stdout).not.toMatch(/error TS|@types\/node/);
  expect(exitCode).toBe(0);
});
