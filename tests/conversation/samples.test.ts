import { setImmediate as idle } from "node:timers/promises";
import { expect, test } from "vitest";
import { Samples } from "../../harness/reducer/samples.ts";
import { lawWithId } from "../../harness/reducer/topics/index.ts";

const LAWS = ["seq.ties", "view.empty", "upsert.twice"].map(lawWithId);

async function logsAfter(idleTurns, laws) {
  const samples = new Samples(laws, 1, 250);
  for (let turn = 0; turn < idleTurns; turn++) await idle();
  const logs = laws.map((law) => [...samples.batchesOf(law)].flat());
  samples.close();
  return logs;
}

test("a law gets all of its logs, and the same ones however many were made ahead or whichever laws run", async () => {
  const logs = await logsAfter(0, LAWS);
  expect(logs.map(({ length }) => length)).toEqual([250, 0, 125]);
  expect(new Set(logs[0].map((log) => JSON.stringify(log))).size).toBeGreaterThan(200);
  expect(await logsAfter(30, LAWS)).toEqual(logs);
  expect(await logsAfter(3, LAWS.slice(2))).toEqual(logs.slice(2));
});
