import { afterEach, expect, test, vi } from "vitest";

const { taskkills } = vi.hoisted(() => ({ taskkills: [] }));
vi.mock("node:child_process", async (original) => ({
  ...(await original()),
  spawnSync: (file, [, pid]) => {
    taskkills.push(file);
    process.kill(Number(pid), "SIGKILL");
  },
}));

async function treeOnWindows(script) {
  vi.resetModules();
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const { ProcessTree } = await import("../../harness/process/process-tree.ts");
  platform.mockRestore();
  return new ProcessTree([process.execPath, "-e", script]);
}

afterEach(() => taskkills.splice(0));

test("on Windows, taskkill ends a process that runs", async () => {
  const tree = await treeOnWindows("process.stdin.resume()");
  await tree.destroy();
  expect(taskkills).toContain("taskkill");
  expect(await tree.ended).toBe("was ended by SIGKILL");
});

test("on Windows, taskkill is not run for a process that has exited, whose pid may be another's by now", async () => {
  const tree = await treeOnWindows("process.exit(3)");
  expect(await tree.ended).toBe("exited with code 3");
  await tree.destroy();
  expect(taskkills).toEqual([]);
});
