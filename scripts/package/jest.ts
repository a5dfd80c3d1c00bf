// Runs both mocks in Jest as the manual says, with timers that are fake from the start.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { Project } from "../project.ts";

const TEST = `
import { createClient } from "ucl-conformance/client";
import { startMock } from "ucl-conformance/mock";
import { createMock } from "ucl-conformance/mock/browser";

test.each([startMock, createMock])("%p serves, restarts and closes", async (start) => {
  const mock = await start({ scenario: "empty", clock: "manual" });
  await createClient({ url: mock.url, fetch: mock.fetch }).invoke("plan-enter");
  expect(mock.state().plan.mode).toBe("plan");
  await mock.advance(1);
  await mock.restart();
  await mock.close();
}, 90_000);`;

export async function testInJest({ folder, install }: Project): Promise<void> {
  await install("--save-dev", "--ignore-scripts", "jest@30", "jest-environment-jsdom@30");
  const [, recipe = ""] = /^```cjs\n(.*?)^```/ms.exec(readFileSync("docs/mock-in-browser.md", "utf8")) ?? [];
  writeFileSync(join(folder, "jsdom-with-node.cjs"), recipe);
  writeFileSync(join(folder, "in-jest.test.js"), TEST);
  const config = JSON.stringify({ fakeTimers: { enableGlobally: true } });
  const run = execa({ cwd: folder, preferLocal: true, env: { NODE_OPTIONS: "--experimental-vm-modules" } });
  for (const environment of ["node", "./jsdom-with-node.cjs"])
    await run`jest in-jest --env ${environment} --config ${config}`;
}
