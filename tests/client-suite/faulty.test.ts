import { expect, test } from "vitest";
import { checkClient } from "../../harness/index.ts";
import { CLIENT_REQUIREMENTS } from "../../specs/requirements/client.ts";
import { DEFECTS } from "../subjects/faulty-clients/index.ts";
import { PAGE_DEFECTS } from "../subjects/pages.ts";
import { asObject, PlainClient } from "../subjects/plain-client/client.ts";
import { inMemory } from "../support/in-memory.ts";

const judge = (Client, options) => inMemory((world) => checkClient(asObject(Client), { ...world, ...options }));

/** These need a process or a page, or are below. */
const FAILED_ELSEWHERE = ["resume.model", "token.proxy", ...PAGE_DEFECTS.map(({ id }) => id)];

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

/** These defects of the stream leave the state stale. */
const SHOWING_IN_STATE = [
  "splits at LF only",
  "keeps the mark",
  "needs a space after the colon",
  "drops an event that has a comment in it",
  "forgets the unfinished line of a chunk",
  "compares the whole type",
  "takes the end of a stream for final",
  "waits 30 s",
  "takes a broken connection for final",
  "takes a refusal for final",
  "takes a 5xx for final",
  "comes back five times in all",
  "compares ids as text",
];

test.for(SHOWING_IN_STATE)("a client with only the state fails when it %s", async (does) => {
  const { id, Client } = DEFECTS.find((defect) => defect.does === does);
  const client = asObject(Client, ["state"]);
  const { checks } = await inMemory((world) => checkClient(client, { ...world, only: [id] }));
  expect(checks[0]).toMatchObject({ status: "fail", message: expect.stringMatching(/The application .* todos/) });
});

test("each subsystem that a client lists is judged, and by default only todos", async () => {
  class UnwrapsOnlyTodos extends PlainClient {
    async readState() {
      this.onState({ ...(await this.ask("/state/todos")), plan: await this.ask("/state/plan") });
    }
  }
  const follows = (more) =>
    inMemory((world) => checkClient({ ...asObject(UnwrapsOnlyTodos), ...more }, { ...world, only: ["sync.follows"] }));
  expect((await follows()).verdict).toBe("conforms");
  const [{ message }] = (await follows({ subsystems: ["todos", "plan"] })).checks;
  expect(message).toContain("the sidecar's plan at the start, but the whole result of /state/plan.");
});

test("a client that lists names is held to each, and fails for its own defect", async () => {
  const filtering = (Client) =>
    class extends Client {
      followEvents(onEvent) {
        return super.followEvents((event) => event.name.startsWith("teammate.") && onEvent(event));
      }
    };
  const failed = async (Client, names, only) => {
    const { checks } = await inMemory((world) => checkClient({ ...asObject(Client), names }, { ...world, only }));
    return checks.filter(({ status }) => status !== "pass").map(({ id, message }) => `${id}: ${message}`);
  };
  const { Client } = DEFECTS.find(({ does }) => does === "sends no Last-Event-ID");
  expect(await failed(filtering(Client), ["teammate.*"], ["sse.delivers", "resume.breaks"])).toEqual([
    expect.stringMatching(/^resume.breaks: .* teammate.progress \(id 1\) a second time/),
  ]);
  expect(await failed(filtering(PlainClient), ["teammate.*", "plan.mode"], ["sse.names"])).toEqual([
    expect.stringMatching(/^sse.names: .* plan.mode \(id \d+\) was still missing/),
  ]);
});

test.each([{ subsystems: ["todo"] }, { subsystems: "plan" }, { names: [] }, { names: [7] }])(
  "a client that lists %j is refused",
  (fields) =>
    expect(checkClient({ ...asObject(PlainClient), ...fields })).rejects.toThrow(`as its "${Object.keys(fields)}"`),
);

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
