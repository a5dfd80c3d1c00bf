import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { validatorFor } from "../../specs/compile-validator.ts";
import reportSchema from "../../specs/schemas/report.json" with { type: "json" };
import { cli, scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { paste } from "../support/paste.ts";
import { activeLines, renderMarkdown, xmlElements } from "./readers.ts";
import { HOSTILE } from "./samples.ts";

const TOKEN = "f3a9c1d27be04658a1b2c3d4e5f60718";

/** Answers /health as it should, and all else with hostile text and the token that it was sent. */
async function hostileSidecar() {
  const server = createServer((req, res) => {
    const text = `${req.headers.authorization} ${req.url}\n${HOSTILE}`;
    const health = { ok: true, result: { healthy: true, sessionId: text } };
    const [status, body] = req.url.startsWith("/health") ? [200, JSON.stringify(health)] : [500, text];
    req.resume().on("end", () => res.writeHead(status, { "content-type": "application/json" }).end(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/?session=${TOKEN}`;
}

test("a hostile sidecar gets nothing into the log or a report, not even its token", async () => {
  const cwd = scratchFolder();
  const formats = ["json", "junit", "html", "markdown", "badge"];
  const env = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: join(cwd, "summary") };
  const flags = formats.flatMap((format) => [`--${format}`, `new/${format}`]);
  const ran = await command([await hostileSidecar(), ...flags], { cwd, env });
  expect(ran.exitCode, ran.all).toBe(1);

  const [json, junit, html, markdown, badge] = formats.map((format) => readFileSync(join(cwd, "new", format), "utf8"));
  const summary = readFileSync(env.GITHUB_STEP_SUMMARY, "utf8");
  for (const output of [ran.all, json, junit, html, markdown, summary]) expect(output).toContain("window.hacked");
  for (const output of [ran.all, json, junit, html, markdown, summary, badge]) {
    expect(output.toLowerCase()).not.toContain(TOKEN.slice(0, 12));
  }
  expect(activeLines(ran.all.replace(/^::(error|warning) title=/gm, ""))).toEqual([]);
  expect(validatorFor(reportSchema)(JSON.parse(json))).toEqual([]);
  expect(xmlElements(junit).filter(({ tag }) => tag === "testcase")).toHaveLength(JSON.parse(json).checks.length);
  for (const page of [html, renderMarkdown(markdown), renderMarkdown(summary)]) {
    expect(page).not.toMatch(/<script>window|<img|href="javascript/);
  }
});

const SHELL_CODE = "it's $(touch made) `touch made` ##[error] \u202e";

test.skipIf(process.platform === "win32").for([
  ["a probe whose name is shell code", SHELL_CODE, {}],
  [
    "a probe with arguments, given UCL_PROBE",
    `tool={"a":"${SHELL_CODE}"}`,
    { UCL_PROBE: `tool={"a":"${SHELL_CODE}"}` },
  ],
])("the command in the log repeats the failure, given UCL_TOKEN, with %s", async ([_, probe, env]) => {
  const cwd = scratchFolder();
  const first = await cli([await hostileSidecar(), "--only", "tools.*", "--probe", probe], { cwd });
  const [, id, command] = /^FAIL +(\S+) \(.*?^ +repeat +([^\n]+)/ms.exec(first.stdout);

  const again = await paste(command, { cwd, env: { ...env, UCL_TOKEN: TOKEN } });
  expect(again.exitCode, again.all).toBe(1);
  expect(again.stdout).toContain(`FAIL  ${id} (`);
  // Which check first met the reply is a race, so --only may differ. All that follows it came through the shell.
  expect(again.stdout).toMatch(new RegExp(`^ +repeat .* --only ${id}`, "m"));
  expect(again.stdout).toContain(/ --seed \d+ --probe .+/.exec(command)[0]);
  expect(readdirSync(cwd)).toEqual([]);
});
