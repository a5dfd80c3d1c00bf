import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { checkClient } from "../../harness/index.ts";
import { shellCommand } from "../../harness/text/words.ts";
import { isAlive } from "../../io/process-table.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";

const OURS = shellCommand([process.execPath, join(ROOT, "fixtures/js-client/driver.mjs")]);
const PYTHON = shellCommand(["python3", join(ROOT, "fixtures/python-client/driver.py")]);
const EVENTSOURCE = shellCommand([process.execPath, join(ROOT, "tests/subjects/drivers/eventsource.mjs")]);
const can = (...abilities) => `echo '${JSON.stringify({ can: abilities })}'`;
const others = ({ checks }) =>
  checks.filter(({ status }) => status !== "pass").map(({ id, status, message }) => ({ id, status, message }));

test.for([
  [OURS, ["sse.delivers", "sync.follows", "call.{result,cancel}", "transcript.fold", "token.proxy"]],
  [`${OURS} --store`, ["sync.follows", "transcript.fold"]],
])("the driver of our client can do all that it lists: %#", async ([exec, only]) => {
  expect(others(await checkClient({ exec }, { only }))).toEqual([]);
});

test("the Python example passes all that it can do", async () => {
  expect(others(await checkClient({ exec: PYTHON }, { skip: ["sync.{tab,markup}", "transcript.*"] }))).toEqual([]);
});

test("the package eventsource reads the stream, and stops at a 5xx as the standard tells it to", async () => {
  const report = await checkClient(
    { exec: EVENTSOURCE },
    { only: ["sse.fields", "reconnect.server-error"], timeoutMs: 1 },
  );
  expect(others(report)).toMatchObject([{ id: "reconnect.server-error", status: "fail" }]);
});

test("token.proxy fails a client that heeds HTTP_PROXY", async () => {
  const script = `import os, sys, urllib.request
print('{"can":["events"]}')
sys.stdin.readline()
try: urllib.request.urlopen(os.environ["UCL_URL"].replace("/?", "/events?"))
except OSError: sys.stdin.read()`;
  const [result] = (await checkClient({ exec: shellCommand(["python3", "-c", script]) }, { only: ["token.proxy"] }))
    .checks;
  expect(result).toMatchObject({
    status: "warn",
    message: "The client sent the token to the proxy that HTTP_PROXY names.",
  });
});

test("logs on standard output and a slow start are no fault", async () => {
  const logs = [
    "Starting",
    '{"event":"ready","state":{"up":true}}',
    '{"event":{"kind":"log"}}',
    '{"state":{"up":true}}',
    "null",
    "",
  ];
  const exec = `${shellCommand(["printf", "%s\\r\\n", ...logs])}; sleep 1; ${PYTHON}`;
  expect(others(await checkClient({ exec }, { only: ["sse.delivers", "sync.follows"] }))).toEqual([]);
});

test.each([
  [
    "crashes",
    "echo 'no module named x' >&2; exit 3",
    /exited with code 3 before it printed its "can" line.*\| no module named x/s,
  ],
  ["ends at once", "true", /exited with code 0 before.*nothing on standard error/s],
  ["prints no can line", "echo waiting >&2; echo hello; sleep 60", /printed no "can" line in 2000 ms.*\| waiting/s],
  ["knows no ability", can("event"), /lists no ability that is known: \["event"\]/],
  [
    "lists a subsystem that there is not",
    `echo '{"can":["state"],"subsystems":["plans"]}'`,
    /lists \["plans"\] as its "subsystems"/,
  ],
  ["can do nothing by itself", `${can("cancel")}; cat`, /None of the selected checks can run/],
])("a driver that %s cannot be tested", async (_, exec, message) => {
  await expect(checkClient({ exec }, { startTimeoutMs: 2000 })).rejects.toThrow(message);
});

test.each([
  ["crashes", 'read _; echo "lost $UCL_URL" >&2; exit 4', /^The driver exited with code 4/],
  ["hangs", 'echo "lost $UCL_URL" >&2; sleep 60', /did not open \/events.*got no request at all/],
])("a driver that %s later fails once, with its standard error and no token", async (_, script, message) => {
  const report = await checkClient({ exec: `${can("events")}; ${script}` }, { startTimeoutMs: 2000 });
  const [failure, ...rest] = report.checks.filter(({ status }) => status !== "not-run");
  expect(failure).toMatchObject({ id: "sse.delivers", status: "fail", message: expect.stringMatching(message) });
  expect(failure.actual).toMatch(/\| lost http:.*session=\[token\]$/);
  expect(rest).toEqual([]);
  expect(report.checks[1].message).toBe("It needs sse.delivers to pass first.");
});

test.each(["ends", "is interrupted"])("a run that %s leaves no process and no folder", async (how) => {
  const [folder, temporary] = [scratchFolder(), scratchFolder()];
  const pids = join(folder, "pids");
  const stubborn = `trap '' TERM; sleep 300 & echo $! >> '${pids}'; echo $$ >> '${pids}'`;
  const exec = `${stubborn}; ${how === "ends" ? PYTHON : can("events")}; sleep 300`;
  const run = cli(["client", "--exec", exec, "--only", "sse.delivers"], { env: { TMPDIR: temporary } });
  const started = () => (existsSync(pids) ? readFileSync(pids, "utf8").trim().split("\n").map(Number) : []);
  await expect.poll(started, { timeout: 60_000 }).toHaveLength(4);
  if (how !== "ends") run.kill("SIGINT");
  expect((await run).exitCode).toBe(how === "ends" ? 0 : 130);
  expect(started().filter(isAlive)).toEqual([]);
  expect(readdirSync(temporary).filter((name) => name.startsWith("ucl-"))).toEqual([]);
});

test("a failure exits 1 and comes again under its repeat command, and a baseline can know it", async () => {
  const cwd = scratchFolder();
  for (const name of ["client.py", "driver.py", "sse.py"]) {
    const source = readFileSync(join(ROOT, "fixtures/python-client", name), "utf8");
    writeFileSync(join(cwd, name), source.replace("quote(name, safe='')", "quote(name)"));
  }
  const args = ["client", "--exec", "python3 driver.py", "--only", "call.name"];
  const first = await command([...args, "--json", "-"], { cwd });
  expect(first.exitCode).toBe(1);
  const again = await execa(JSON.parse(first.stdout).checks[0].repeat, { shell: true, cwd, reject: false });
  expect(again.stdout).toContain('The call of "files/read" did not reach that tool.');
  await command([...args, "--baseline", "known.yml", "--update-baseline"], { cwd });
  expect(readFileSync(join(cwd, "known.yml"), "utf8")).toContain("a slash");
  expect((await command([...args, "--baseline", "known.yml"], { cwd })).exitCode).toBe(0);
});

test.each([[[]], [["--exec", "true", "--page", "http://localhost/"]]])("client %j is a usage error", async (args) => {
  expect((await command(["client", ...args])).exitCode).toBe(2);
});

test.skipIf(process.platform === "win32").for(["yes noise", "yes {}"])("%s is refused at the limit", async (exec) => {
  await expect(checkClient({ exec }, { startTimeoutMs: 200_000 })).rejects.toThrow("more than 1,000,000 lines");
});
