import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { tokenHider } from "../../bin/output/tokens.ts";
import { ROOT, scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";

const TOKEN = "f3a9c1d27be04658a1b2";
const URL = `http://127.0.0.1:1/?session=${TOKEN}`;

test.each([
  [URL],
  [`127.0.0.1:1/events?a=1&session=${TOKEN}#top`],
  [`session=${TOKEN}`],
  [`UCL_TOKEN=${TOKEN}`],
  ["--token", TOKEN],
  ["--tokne", TOKEN],
  ["—token", TOKEN],
  ["-t", TOKEN],
  [`-t${TOKEN}`],
  [`--token${TOKEN}`],
  [`--token ${TOKEN}`],
  [`--Auth-Token=${TOKEN}`],
  ["--exec", `./reducer --token '${TOKEN}' --fast`],
])("the token in %s %s is hidden", (...words) => {
  expect(tokenHider(words, {})(`a ${TOKEN} b`)).toBe("a [token] b");
});

test("a short token is hidden after its name, and the same word elsewhere is not", () => {
  expect(tokenHider(["x/?session=test"], {})("cannot test x/?session=test")).toBe("cannot test x/?session=[token]");
});

test.each([
  ["--start", 'agent --max-tokens 100000000 --session sessions/one --token "$THE_TOKEN_VARIABLE"'],
  ["--timeout", "100000000"],
  ["--token", "--update-baseline"],
])("%s %s holds no token", (...words) => {
  expect(tokenHider(words, {})(words.join(" "))).toBe(words.join(" "));
});

test.each([
  ["--json", URL],
  ["validate", URL, "--json", "-"],
  [`--tokn=${TOKEN}`],
  ["mock", `--anything=${TOKEN}`],
  ["mock", "--cwd", URL],
  ["explain", URL],
  [
    "reducer",
    "--exec",
    `python3 "${ROOT}fixtures/python-reducer/reducer.py" --token ${TOKEN}`,
    "--only",
    "seq.ties",
    "--html",
    "-",
  ],
])("%s %s shows no token and makes no file of it", async (...args) => {
  const cwd = scratchFolder();
  const ran = await command(args, { cwd });
  expect(ran.all).toMatch(/\[token\]|…/);
  expect(ran.all).not.toContain(TOKEN);
  expect(readdirSync(cwd)).toEqual([]);
});
