import { expect, test } from "vitest";
import { Saves } from "../../bin/watch/saves.ts";

const [BUILDING, RUNNING, JUST_AFTER, IDLE] = [100, 300, 600, 5000];

/** Whether the change counts as a save, in each of several runs in a row. */
function counted(path, event, at, sources = []) {
  const saves = new Saves(new Set(sources));
  return [0, 10_000, 20_000, 30_000, 40_000].map((began) => {
    saves.begin(began);
    saves.answered(began + 200);
    saves.end(began + 500, true);
    return Number(saves.isSave({ path, event, at: began + at }));
  });
}

test.each([
  ["any file between runs", ["config.json", "change", IDLE], "11111"],
  ["what the build writes", ["sidecar.bin", "change", BUILDING], "00000"],
  ["code that each build writes, or a save while it builds", ["sidecar.js", "change", BUILDING], "10000"],
  ["a file that the run makes", ["state.json", "add", RUNNING], "00000"],
  ["data that changes in each run", ["state.json", "change", RUNNING], "10000"],
  ["code that changes in each run", ["main.py", "change", RUNNING], "11100"],
  ["tracked code during a run", ["main.py", "change", RUNNING, ["main.py"]], "11111"],
  ["tracked code that each build writes", ["made.go", "change", BUILDING, ["made.go"]], "11100"],
])("%s", (_what, change, expected) => {
  expect(counted(...change).join("")).toBe(expected);
});

test("a file that is taken for the run's own is named, and a save between runs undoes that", () => {
  const saves = new Saves(new Set(["tools.json"]));
  const savedAt = (at) => saves.isSave({ path: "tools.json", event: "change", at });
  for (const began of [0, 1000, 2000, 3000]) {
    saves.begin(began);
    saves.end(began + 500, savedAt(began + RUNNING));
  }
  expect([...saves.struckOut]).toEqual(["tools.json"]);
  expect(savedAt(3000 + JUST_AFTER)).toBe(true);
});

test("a report that the run began is no save when it is finished, and a source is", () => {
  const saves = new Saves(new Set());
  saves.begin(0);
  saves.isSave({ path: "report.json", event: "add", at: BUILDING });
  saves.end(500, false);
  const isSave = (path) => saves.isSave({ path, event: "change", at: JUST_AFTER });
  expect([isSave("report.json"), isSave("config.json")]).toEqual([false, true]);
});
