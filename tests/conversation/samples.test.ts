import { expect, test } from "vitest";
import { randomLogs } from "../../harness/reducer/search.ts";
import { lawWithId } from "../../harness/reducer/topics/index.ts";

const logsOf = (id, runs = 250) => [...randomLogs(lawWithId(id), 1, runs)].flat();

test("a law gets all of its logs, which are its own and start alike however many it gets", () => {
  expect(["seq.ties", "view.empty", "upsert.twice"].map((id) => logsOf(id).length)).toEqual([250, 0, 125]);
  const logs = logsOf("seq.ties");
  expect(new Set(logs.map((log) => JSON.stringify(log))).size).toBeGreaterThan(200);
  expect(logsOf("seq.ties", 130)).toEqual(logs.slice(0, 130));
  expect(logsOf("seq.any-order")).not.toEqual(logs);
});
