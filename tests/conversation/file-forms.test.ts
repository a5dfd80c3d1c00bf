import { dirname } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { validateFiles } from "../../harness/files/index.ts";
import { lineBatches } from "../../harness/text/lines.ts";
import { cli, scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { paste } from "../support/paste.ts";
import { ask, call, fileWith, jsonLines, placesIn, RESULT, turn } from "./frames.ts";

const FRAMES = [ask("u"), turn("a", [{ type: "text", text: "né\u2028😀" }], { seq: null }), RESULT];
const pretty = (value) => JSON.stringify(value, null, 2);
const compact = FRAMES.map((frame) => JSON.stringify(frame));
const sse = (texts) =>
  texts.map((text) => `${text.replace(/^[^\n]/, "data: $&").replaceAll("\n", "\ndata: ")}\n\n`).join("");
const placesOf = async (content, name) => placesIn(await validateFiles([fileWith(content, name)]));

describe.each([
  ["JSON Lines", jsonLines(FRAMES), "$"],
  ["an array on one line", JSON.stringify(FRAMES), "$[1]"],
  ["an array with a frame a line", `[${compact.join(",\n")}]`, "$[1]"],
  ["an array with its brackets on lines of their own", `[\n${compact.join(",\n")}\n]`, "$[1]"],
  ["a pretty array", pretty(FRAMES), "$[1]"],
  ["pretty frames, as jq prints them", FRAMES.map(pretty).join("\n"), "$"],
  ["an envelope", JSON.stringify({ ok: true, result: FRAMES }), "$.result[1]"],
  ["a pretty envelope", pretty({ ok: true, result: FRAMES }), "$.result[1]"],
  ["SSE", `: hello\n\nretry: 500\n${sse(compact)}`, "$"],
  ["SSE with data over many lines", sse(FRAMES.map(pretty)), "$"],
  [
    "SSE after the headers that curl -i prints",
    `HTTP/1.1 200 OK\nContent-Type: text/event-stream\n\n${sse(compact)}`,
    "$",
  ],
])("%s", (_, clean, root) => {
  test.each([
    ["clean", (text) => text],
    ["with a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["with CR alone", (text) => text.replaceAll("\n", "\r")],
    ["between blank lines", (text) => `\n \n${text}\n\n\t\n`],
    ["without its last line end", (text) => text.trimEnd()],
  ])("%s gives the wrong field's line and path", async (_, save) => {
    const text = save(clean);
    const line = text.split(/\r\n?|\n/).findIndex((line) => line.includes('"seq"')) + 1;
    expect(await placesOf(text)).toEqual([`stream.schema:${line} ${root}.turn.seq`]);
  });
});

test("lines are the same wherever the bytes are cut", async () => {
  const bytes = [...Buffer.from("\ufeffé\r\n\r😀\n\nz")].map((byte) => Buffer.of(byte));
  const batches = await Readable.from(lineBatches(Readable.from(bytes), 10)).toArray();
  expect(batches.flat()).toEqual(["é", "", "😀", "", "z"]);
});

test.each([
  ["cut off inside a string", '{"kind":"tu'],
  ["cut off after a bracket", '{"kind":"turn","turn":{"parts":['],
  ["the end of a frame", '"parts":[]}}'],
  ["a line of a log", "[info] connected"],
])("a first line that is %s hides none of the rest", async (_, first) => {
  expect(await placesOf(`${first}\n${jsonLines(FRAMES)}`)).toEqual(["file.json:1", "stream.schema:3 $.turn.seq"]);
});

test("a capture that is cut off inside a character is cut off, and not in another encoding", async () => {
  const bytes = Buffer.from(`${jsonLines([RESULT])}{"text":"é`);
  expect(await placesOf(bytes.subarray(0, -1))).toEqual(["file.json:2"]);
});

test("a syntax error in a document is placed", async () => {
  expect(await placesOf('[\n  {\n    "kind": "turn"\n    "turn": {}\n  }\n]')).toContain("file.json:4");
});

test.each(["", "\n\n", "[]", "{}", ": heartbeat\n\n", '{"ok":true,"result":[]}', '{"ok":false,"error":"no"}', "hello"])(
  "%j does not pass, even beside a good file",
  async (content) => {
    const report = await validateFiles([fileWith(jsonLines([RESULT])), fileWith(content, "other.json")]);
    expect(placesIn(report)).toContain("file.has-events");
  },
);

test.each([
  ["nests too deeply after text with brackets", () => `[\n"]]\\"]\\\\",\n${"[\n".repeat(300)}`, /:258: .* 256 levels/],
  ["nests too deeply", () => `${jsonLines([RESULT])}${"[".repeat(10_000)}${"]".repeat(10_000)}`, /:2: .* 256 levels/],
  ["has too long a line", () => `${jsonLines([RESULT])}"${"x".repeat(2 ** 26)}"`, /:2: .* 64 MiB/],
  ["is UTF-16", () => Buffer.from(`\ufeff${jsonLines(FRAMES)}`, "utf16le"), /is not UTF-8/],
  [
    "is windows-1252",
    () => Buffer.from(jsonLines([...Array(3000).fill(RESULT), turn("café"), RESULT]), "latin1"),
    /:3001: this line is not UTF-8/,
  ],
])("a file that %s is refused", async (_, content, message) => {
  await expect(placesOf(content())).rejects.toMatchObject({
    name: "UserError",
    message: expect.stringMatching(message),
  });
});

describe("the command", () => {
  const token = "s3cret-t0ken";
  const urls = {
    url: `http://127.0.0.1:4000/?session=${token}`,
    eventsUrl: `http://127.0.0.1:4000/events?session=${token}`,
  };
  const discovery = {
    version: 1,
    ownerToken: "o",
    port: 4000,
    token,
    sessionId: "s",
    ...urls,
    pid: 1,
    startedAt: "2026-03-01T09:00:00Z",
  };

  test.each([
    ["a discovery file", pretty(discovery), 0, "pass  file.discovery"],
    ["one whose URLs have another port", pretty({ ...discovery, port: 4001 }), 1, ":7: $.url"],
    ["one that lacks a field", JSON.stringify({ ...discovery, pid: undefined }), 1, ":1: $.pid is missing"],
    ["one that is not JSON", pretty(discovery).replace(`"${token}"`, token), 1, ":5: is not JSON"],
    ["a stream", jsonLines([RESULT]), 0, "pass  stream.schema"],
    ["a scenario in JSON", pretty({ state: { todos: [] } }), 0, "pass  file.scenario"],
    ["a scenario in YAML", "# mine\nstate:\n  todos: []\n", 0, "pass  file.scenario"],
    ["a faulty scenario", "\nstate: {}\ntoolz: {}\n", 1, "(standard input):3:"],
  ])("judges %s on standard input", async (_, input, exitCode, text) => {
    const run = await cli(["validate", "-", "--verbose"], { input });
    expect(run).toMatchObject({ exitCode, all: expect.stringContaining(text) });
    expect(run.all).not.toContain(token);
  });

  test.skipIf(process.platform === "win32")("repeats a failure in a file whose name starts with a dash", async () => {
    const cwd = dirname(fileWith("{", "-dash.jsonl"));
    const { stdout } = await command(["validate", "--json", "-", "--", "-dash.jsonl"], { cwd });
    const again = await paste(JSON.parse(stdout).checks[0].repeat, { cwd });
    expect(again).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("-dash.jsonl:1: is not JSON") });
  });

  test("judges files of different kinds in one run", async () => {
    const files = [
      fileWith("tools: 5\n", "mock.yaml"),
      fileWith('{"tools":5}', "mock.json"),
      fileWith("{}", "gui.json"),
    ];
    const { stdout } = await command(["validate", ...files, "--json", "-"]);
    const failed = JSON.parse(stdout).checks.filter(({ status }) => status === "fail");
    expect(failed.map(({ id, findings }) => [id, [...new Set(findings.map(({ file }) => file))]])).toEqual([
      ["file.discovery", [files[2]]],
      ["file.scenario", files.slice(0, 2)],
    ]);
  });

  test.each([
    ["missing.jsonl", "no such file"],
    ["missing.yaml", "missing.yaml"],
    [".", "it is a folder"],
  ])("cannot test %s", async (path, cause) => {
    expect(await command(["validate", path], { cwd: scratchFolder() })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(cause),
    });
  });
});

describe("an SSE capture that spans a new connection", () => {
  const connection = (ids, ...states) =>
    states.map((state, at) => `id: ${ids[at]}\ndata: ${JSON.stringify(turn("a", [call("c", state)]))}\n\n`).join("");
  const first = connection([1, 2], "running", "success");

  test("passes when events are replayed, wholly or in part", async () => {
    expect(await placesOf(first + first)).toEqual([]);
    expect(await placesOf(first + connection([1], "running"))).toEqual([]);
  });

  test.each([
    ["a new id", connection([3], "running")],
    ["an old id with other data", connection([2], "running")],
  ])("is still judged on %s", async (_, later) => {
    expect(await placesOf(first + later)).toEqual(["stream.restarted-call:8 $.turn.parts[0].call.state"]);
  });
});
