import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { shellCommand } from "../../harness/text/words.ts";
import { isAlive } from "../../io/process-table.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { serveCommand, variant } from "../support/sidecars.ts";

/** A project whose `npm start` notes the pids of its shell, of a stray child and of the sidecar. */
function npmProject() {
  const cwd = scratchFolder();
  const start = `echo $$ >> pids; sleep 300 & echo $! >> pids; sh -c 'echo $$ >> pids; exec "$@"' - ${serveCommand()}`;
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ scripts: { start } }));
  const pids = () => readFileSync(join(cwd, "pids"), "utf8").trim().split("\n").map(Number);
  return { cwd, pids };
}

describe.skipIf(process.platform === "win32")("--start", () => {
  test("the Python sidecar conforms with --strict", async () => {
    const cwd = scratchFolder();
    const start = shellCommand(["python3", join(ROOT, "fixtures/python-sidecar/sidecar.py"), "--heartbeat", "200"]);
    const args = [
      "--start",
      start,
      "--cwd",
      cwd,
      "--heartbeat",
      "200",
      "--strict",
      "--require",
      "core,invoke,lifecycle",
    ];
    const { exitCode, all } = await cli(args);
    expect(exitCode, all).toBe(0);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("leaves no process behind npm run", async () => {
    const { cwd, pids } = npmProject();
    const { exitCode, all } = await command(["--start", "npm start", "--cwd", cwd, "--only", "shutdown.*", "--strict"]);
    expect(exitCode, all).toBe(0);
    expect(pids().length).toBeGreaterThanOrEqual(6);
    expect(pids().filter(isAlive)).toEqual([]);
  });

  test.for([
    ["SIGINT", 130],
    ["SIGKILL", undefined],
  ])("leaves no process after %s", async ([signal, exitCode]) => {
    const { cwd, pids } = npmProject();
    const running = cli(["--start", "npm start", "--cwd", cwd, "--slow"]);
    await vi.waitUntil(() => existsSync(join(cwd, ".workflow/gui.json")), { timeout: 60_000 });
    running.kill(signal);
    expect((await running).exitCode).toBe(exitCode);
    await expect.poll(() => pids().filter(isAlive), { timeout: 10_000 }).toEqual([]);
  });

  test.runIf(process.platform === "linux")("follows a sidecar that becomes a daemon", async () => {
    const cwd = scratchFolder();
    const start = `setsid ${serveCommand()} & echo $! > pid`;
    expect((await command(["--start", start, "--cwd", cwd, "--only", "health.*"])).exitCode).toBe(0);
    expect(isAlive(Number(readFileSync(join(cwd, "pid"), "utf8")))).toBe(false);
  });

  test("shows the output of a command that exits early, as text and with no token", async () => {
    const start = String.raw`echo "at /?session=made-up-token"; printf 'no \033[31mmodule\n::error::x\n' >&2; exit 7`;
    const { exitCode, stderr } = await command(["--start", start, "--cwd", scratchFolder()]);
    expect(exitCode).toBe(2);
    expect(stderr).toContain("exited with code 7 before it published");
    expect(stderr).toContain("| at /?session=[token]");
    expect(stderr).toContain(String.raw`| no \u001b[31mmodule`);
    expect(stderr).not.toMatch(/^\s*::/m);
  });

  test("shows the output of a command that never publishes, and ends it", async () => {
    const args = ["--start", "echo pid $$; exec sleep 300", "--cwd", scratchFolder(), "--start-timeout", "1000"];
    const { exitCode, stderr } = await command(args);
    expect({ exitCode, stderr }).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("did not publish") });
    expect(isAlive(Number(/\| pid (\d+)/.exec(stderr)[1]))).toBe(false);
  });

  test("leaves the file of a live sidecar alone", async () => {
    const { cwd, discoveryPath } = await variant();
    const before = readFileSync(discoveryPath, "utf8");
    const { exitCode, stderr } = await command(["--start", "touch started", "--cwd", cwd]);
    expect({ exitCode, stderr }).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("is running") });
    expect(readFileSync(discoveryPath, "utf8")).toBe(before);
    expect(existsSync(join(cwd, "started"))).toBe(false);
  });

  test("does not take a stale file for the command's own", async () => {
    const stale = await variant({ parts: { discovery: (discovery) => ({ ...discovery, async remove() {} }) } });
    await stale.close();
    const { exitCode, all } = await command(["--start", serveCommand(), "--cwd", stale.cwd, "--only", "discovery.pid"]);
    expect(exitCode, all).toBe(0);
  });
});
