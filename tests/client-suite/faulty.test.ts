import { expect, test, vi } from "vitest";
import { checkClient } from "../../harness/index.ts";
import { CLIENT_REQUIREMENTS } from "../../specs/requirements/client.ts";
import { DEFECTS } from "../subjects/faulty-clients/index.ts";
import { asObject, PlainClient } from "../subjects/plain-client/client.ts";

// Many of these wait out the 5 s that a client is allowed.
vi.setConfig({ maxConcurrency: 30 });

/** These need a process or a page, or are below. */
const FAILED_ELSEWHERE = ["resume.model", "sync.markup", "token.proxy"];

test("every check has a faulty client", () => {
  const covered = new Set([...DEFECTS.map(({ id }) => id), ...FAILED_ELSEWHERE]);
  expect(CLIENT_REQUIREMENTS.map(({ id }) => id).filter((id) => !covered.has(id))).toEqual([]);
});

async function failsForItsReason({ id, reason, Client }, { expect }) {
  const { checks, verdict } = await checkClient(asObject(Client), {
    only: [id],
    strict: true,
    timeoutMs: 500,
    startTimeoutMs: 5000,
    seed: 1,
  });
  expect(checks[0].message).toMatch(reason);
  expect(verdict).toBe("fails");
  expect(checks[0].timeline).toContain("sidecar");
}

/** These are judged by how fast the client asks, and it shares this process with the others. */
const isTimed = ({ id }) => id === "reconnect.waits" || id === "sync.burst";

test.for(DEFECTS.filter(isTimed))("$id fails a client that $does", failsForItsReason);
test.concurrent.for(DEFECTS.filter((one) => !isTimed(one)))("$id fails a client that $does", failsForItsReason);

test.concurrent("resume.model shrinks a failure to the shortest story", async ({ expect }) => {
  class ForgetsAfterAFailedTry extends PlainClient {
    async connect(follower) {
      await super.connect(follower).catch((error) => {
        if (error.code === "http-503") follower.lastId = undefined;
      });
    }
  }
  const [result] = (await checkClient(asObject(ForgetsAfterAFailedTry), { only: ["resume.model"], seed: 1 })).checks;
  expect(result.message).toContain("(id 1) a second time");
  expect(result.counterexample).toBe("1. end the stream and answer one try with 503");
  expect(result.timeline).toMatch(/answers 503 no_context.*GET \/events\n.*replays/s);
});

test.concurrent("a client that repeats events fails one check, and those that build on it name that", async ({
  expect,
}) => {
  const { Client } = DEFECTS.find(({ does }) => does === "sends no Last-Event-ID");
  const { checks } = await checkClient(asObject(Client), {
    only: ["resume.*", "sse.unfinished", "reconnect.ended"],
    seed: 1,
  });
  expect(checks.filter(({ status }) => status === "fail").map(({ id }) => id)).toEqual(["resume.breaks"]);
  expect(checks.find(({ id }) => id === "resume.restart").message).toBe("It needs resume.breaks to pass first.");
});

test.concurrent("each case that fails is a breach of its own", async ({ expect }) => {
  const { Client } = DEFECTS.find(({ does }) => does === "escapes as for a whole URL");
  const [{ breaches }] = (await checkClient(asObject(Client), { only: ["call.name"] })).checks;
  expect(breaches.map(({ scope }) => scope)).toEqual(["a slash", "a question mark"]);
});
