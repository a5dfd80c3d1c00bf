import { expect, test } from "vitest";
import { REQUIREMENTS } from "../../specs/requirements/index.ts";

test("every requirement has an id of its own, a source and a method", () => {
  expect(new Set(REQUIREMENTS.map(({ id }) => id)).size).toBe(REQUIREMENTS.length);
  const whole = ({ id, sources, text, method }) => /^[a-z]+\.[a-z\d-]+$/.test(id) && sources[0] && text && method;
  expect(REQUIREMENTS.filter((requirement) => !whole(requirement))).toEqual([]);
});

test("ids stay as they are, since baselines and commands name them", async () => {
  const lines = REQUIREMENTS.map(({ id, level, profile }) => `${id} ${level} ${profile}\n`);
  await expect(lines.sort().join("")).toMatchFileSnapshot("ids.txt");
});
