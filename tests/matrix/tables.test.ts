// No cell of a table is empty: each is played, is a story of a check that exists, or says why it cannot be.
import { expect, test } from "vitest";
import { CHECKS } from "../../harness/sidecar/checks/index.ts";
import { REQUESTS, ROW_SETS } from "../../harness/sidecar/steps/rows.ts";
import { JUDGED_BY_CALLS } from "../../harness/sidecar/steps/waves.ts";
import { FIXTURE_TOOLS } from "../../specs/protocol/constants.ts";
import { SIDECAR_ROUTES } from "../../specs/routes.ts";
import { CALL_PHASES, CELLS, ENDINGS } from "../../specs/tables/calls.ts";
import { STREAM_RULES } from "../../specs/tables/streams.ts";
import { intercept } from "../subjects/variant/changes.ts";
import { checkOnSockets, checkVariant, idsWith, SLOW_CHECKS } from "../support/sidecars.ts";

const IDS = CHECKS.map(({ id }) => id);
const saysWhy = (cell) => IDS.includes(cell?.story) || cell?.excuse?.length > 0;

/** The requests that one check sends once the run has looked around. */
async function requestsOf(id) {
  const seen = [];
  const parts = intercept((req) => void seen.push(req));
  const onProgress = ({ type }) => type === "check-started" && seen.splice(0);
  const check = /survives|gzip/.test(id) ? checkOnSockets : checkVariant;
  const report = await check({ parts }, { only: [id], onProgress, slow: SLOW_CHECKS.includes(id) });
  expect(idsWith("pass", report)).toContain(id);
  return seen;
}

test("every route has a row, and every row is a request to its route", () => {
  expect(Object.keys(REQUESTS).sort()).toEqual(Object.keys(SIDECAR_ROUTES).sort());
  for (const [route, { method, path, owner }] of Object.entries(REQUESTS)) {
    expect(`${method} ${path}`).toMatch(new RegExp(`^${route.replace(/:\w+/, "[^/]+")}$`));
    expect(IDS).toContain(owner);
  }
});

test.for(CHECKS.filter(({ rows }) => rows))(
  "$id reaches every route that it has no excuse for",
  async ({ id, rows }) => {
    const paths = (await requestsOf(id)).map(({ path }) => path);
    const isReached = (route) =>
      paths.some((path) => new RegExp(`^${route.split(" ")[1].replace(/:\w+/, ".+")}$`).test(path));
    const isExcused = (row) => !ROW_SETS[rows].has(row) && saysWhy(ROW_SETS[rows].others);
    expect(Object.entries(REQUESTS).filter(([route, row]) => !isReached(route) && !isExcused(row))).toEqual([]);
  },
);

test("every check of a token or a body is a column, or is about one tool or the process", () => {
  const stories = CHECKS.filter(({ id, rows, needs }) => /^(auth|body)\./.test(id) && !rows && !needs);
  expect(stories.map(({ id }) => id)).toEqual(["auth.no-leak", "auth.loopback-only"]);
});

test("every rule of a stream says what it is to the conversation's", () => {
  const ofStreams = IDS.filter((id) => /^(events|replay)\./.test(id) && !/^events\.(invoked|progress)/.test(id));
  expect(ofStreams.filter((id) => !STREAM_RULES[id])).toEqual([]);
  const isFilled = ([id, { conversation }]) =>
    IDS.includes(id) && (IDS.includes(conversation) || saysWhy(conversation));
  expect(Object.entries(STREAM_RULES).filter((rule) => !isFilled(rule))).toEqual([]);
});

const TWINS = new Set(Object.values(STREAM_RULES).map(({ conversation }) => conversation));

test.for(IDS.filter((id) => TWINS.has(id)))("%s reads the conversation's stream, and not /events", async (id) => {
  const streams = (await requestsOf(id)).map(({ path }) => path).filter((path) => path.endsWith("/events"));
  expect([...new Set(streams)]).toEqual(["/conversation/events"]);
});

test("every phase of a call meets every ending, and each requirement that they name has a check", () => {
  const cells = Object.entries(ENDINGS).flatMap(([row, { cells }]) =>
    CALL_PHASES.map((phase) => [row, phase, cells[phase]]),
  );
  expect(cells.filter(([, , cell]) => !(cell?.length > 0 || saysWhy(cell)))).toEqual([]);
  expect([...JUDGED_BY_CALLS].filter((id) => !IDS.includes(id))).toEqual([]);
});

test("a check with no story of its own has cells", () => {
  const storyless = CHECKS.filter(({ run }) => /^async\s*\(\)\s*=>\s*\{\s*\}$/.test(String(run)));
  expect(storyless.length).toBeGreaterThan(10);
  expect(storyless.filter(({ id }) => !JUDGED_BY_CALLS.has(id))).toEqual([]);
});

test("every cell of a call is played twice, with no stream open and beside one", async () => {
  const played = [];
  const parts = {
    "invocation.invoke":
      (invoke, { events }) =>
      (name, body, req) => {
        played.push({ name, args: body.args, streams: events.subscribers.size });
        return invoke(name, body, req);
      },
  };
  await checkVariant({ parts }, { only: ["http.one-reply"] });
  for (const { tool, args = {} } of CELLS.filter(({ lacks }) => !lacks)) {
    const call = { name: FIXTURE_TOOLS[tool], args: expect.objectContaining(args) };
    expect(played).toEqual(expect.arrayContaining([0, 1].map((streams) => ({ ...call, streams }))));
  }
});
