import { expect, test } from "vitest";
import { overlap } from "../../harness/runner/schedule.ts";

test("a task that is heavier than the room runs alone", async () => {
  const [running, together] = [new Set(), []];
  const tasks = [1, 9, 1, 0].map((weight, id) => ({ id, weight }));
  await overlap({ tasks, atOnce: 4, room: () => 2 }, async ({ id }) => {
    together.push([...running.add(id)]);
    await new Promise(setImmediate);
    running.delete(id);
  });
  expect(together).toEqual([[0], [0, 2], [0, 2, 3], [1]]);
});
