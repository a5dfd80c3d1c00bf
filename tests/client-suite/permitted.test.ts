import { expect, test } from "vitest";
import { checkClient } from "../../harness/index.ts";
import { PERMITTED_CLIENTS } from "../subjects/permitted-clients/index.ts";
import { inMemory } from "../support/in-memory.ts";

const isExcused = ({ status, message }) =>
  status === "not-run" && /^It (needs a|is for pages)|holds no stream/.test(message);

test.for(Object.entries(PERMITTED_CLIENTS))("a client that %s conforms", async ([, client]) => {
  const { checks } = await inMemory((world) => checkClient(client, { seed: 1, ...world }));
  expect(checks.filter((check) => check.status !== "pass" && !isExcused(check))).toEqual([]);
  expect(checks.map(({ status }) => status)).toContain("pass");
});
