import { expect, test } from "vitest";
import { checkClient } from "../../harness/index.ts";
import { CLIENT_REQUIREMENTS } from "../../specs/requirements/client.ts";
import { DEFECTS } from "../subjects/faulty-clients/index.ts";
import { asObject, PlainClient } from "../subjects/plain-client/client.ts";
import { inMemory } from "../support/in-memory.ts";

const judge = (Client, options) => inMemory((world) => checkClient(asObject(Client), { ...world, ...options }));

/** These need a process or a page, or are below. */
const FAILED_ELSEWHERE = ["resume.model", "sync.markup", "token.proxy"];

test("every check has a faulty client", () => {
  const covered = new Set([...DEFECTS.map(({ id }) => id), ...FAILED_ELSEWHERE]);
  expect(CLIENT_REQUIREMENTS.map(({ id }) => id).filter((id) => !covered.has(id))).toEqual([]);
});

test.for(DEFECTS)("$id fails a client that $does", async ({ id, reason, Client }) => {
  const { checks, verdict } = await judge(Client, { only: [id], strict: true, timeoutMs: 500, seed: 1 });
  expect(checks[0].message).toMatch(reason);
  expect(verdict).toBe("fails");
  expect(checks[0].timeline).toContain("sidecar");
});

test("resume.model shrinks a failure to the shortest story", async () => {
  class ForgetsAfterAFailedTry extends PlainClient {
    async connect(follower) {
      await super.connect(follower).catch((error) => {
        if (error.code === "http-503") follower.lastId = undefined;
      });
    }
  }
  const [result] = (await judge(ForgetsAfterAFailedTry, { only: ["resume.model"], seed: 1 })).checks;
  expect(result.message).toContain("(id 1) a second time");
  expect(result.counterexample).toBe("1. end the stream and answer one try with 503");
  expect(result.timeline).toMatch(/answers 503 no_context.*GET \/events\n.*replays/s);
});

test("a client that repeats events fails one check, and those that build on it name that", async () => {
  const { Client } = DEFECTS.find(({ does }) => does === "sends no Last-Event-ID");
  const { checks } = await judge(Client, {
    only: ["resume.*", "sse.unfinished", "reconnect.ended"],
    seed: 1,
  });
  expect(checks.filter(({ status }) => status === "fail").map(({ id }) => id)).toEqual(["resume.breaks"]);
  expect(checks.find(({ id }) => id === "resume.restart").message).toBe("It needs resume.breaks to pass first.");
});

test("each case that fails is a breach of its own", async () => {
  const { Client } = DEFECTS.find(({ does }) => does === "escapes as for a whole URL");
  const [{ breaches }] = (await judge(Client, { only: ["call.name"] })).checks;
  expect(breaches.map(({ scope }) => scope)).toEqual(["a slash", "a question mark"]);
});
