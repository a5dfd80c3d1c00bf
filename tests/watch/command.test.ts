import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { isAlive } from "../../io/process-table.ts";
import { cli } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { consumerProject } from "../support/docs.ts";

const agent = (health) => `import { appendFileSync } from "node:fs";
import { startSidecar } from "ucl-conformance/sidecar";
appendFileSync("pids.txt", process.pid + " ");
await startSidecar({ sessionId: "s", cwd: ".", getHealth() { appendFileSync("asked.txt", "."); ${health} } });`;

test("it runs once for each save, the failed check first, and leaves no process", async () => {
  const cwd = consumerProject();
  const save = (text) => writeFileSync(join(cwd, "agent.mjs"), text);
  save(agent("throw new Error('broken');"));
  const start = "cp agent.mjs built.mjs && node built.mjs";
  const watching = cli(["--watch", "--start", start, "--only", "health.shape,tools.shape", "--json", "report.json"], {
    cwd,
  });
  onTestFinished(() => watching.kill());
  let output = "";
  watching.all.on("data", (text) => (output += text));
  const waitsFor = (count) =>
    vi.waitFor(() => expect(output.match(/Watching for changes/g)).toHaveLength(count), { timeout: 60_000 });

  await waitsFor(1);
  save("this is no program");
  await waitsFor(2);
  save(agent(""));
  await waitsFor(3);
  watching.kill("SIGINT");
  expect((await watching).exitCode).toBe(130);

  const [first, second, third, ...more] = output.split(/^.* has changed\.$/m);
  expect(more).toEqual([]);
  expect(first).toContain("FAIL  health.shape");
  expect(second).toContain("SyntaxError");
  expect(third).toMatch(/First the 1 check that failed:\npass {2}health.shape\n.*conforms: 2 passed/s);
  expect(JSON.parse(readFileSync(join(cwd, "report.json"), "utf8")).verdict).toBe("conforms");
  expect(readFileSync(join(cwd, "pids.txt"), "utf8").trim().split(" ").map(Number).filter(isAlive)).toEqual([]);
});

test.each([
  [["--watch"], /goes with --start/],
  [["--watch", "--start", "true", "--only", "nothing"], /matches no check/],
  [["--bail", "--baseline", "known.yml", "--update-baseline"], /does not go with --bail/],
])("%o is refused", async (args, message) => {
  expect(await command(args, { cwd: consumerProject() })).toMatchObject({
    exitCode: 2,
    all: expect.stringMatching(message),
  });
});
