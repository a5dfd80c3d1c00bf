// Every phase of a call against every ending, and the requirement that answers for each thing that must hold after it.

import type { ErrorCode, Fixture } from "../protocol/constants.ts";
import type { Excuse, Story } from "./cells.ts";

export const CALL_PHASES = ["refused", "in authorization", "executing", "ended"] as const;
export type CallPhase = (typeof CALL_PHASES)[number];

/** One call. Its strings are the ids of the requirements that answer for each part of what must hold. */
export interface Case {
  tool: Fixture;
  args?: Record<string, unknown>;
  /** How long its tool or gateway takes. Only a window is waited out. */
  takes?: "a window" | "long";
  /** What it lacks, for which it is refused. */
  lacks?: "a token" | "a known name";
  timeoutMs?: number;
  /** Its client hangs up with a reset, and not politely. */
  resets?: boolean;
  /** It ends in this way before its time is up, and another call has its id when it is. */
  hasTimer?: true;
  /** It asks for the id of a call of this tool that is in flight. */
  rival?: "wait" | "held";
  /** With the codes that it may be answered, if they are not those of its ending. With none, it succeeds. */
  answer?: [id: string, ...codes: ErrorCode[]];
  /** The answer does not wait for the tool or the gateway. */
  atOnce?: string;
  /** What `conformance-log` knows of it in the end. */
  counts?: [id: string, counts: { authorized?: number; started?: number; aborted?: number }];
  /** The call that has its id when all is over is unharmed. By default, `invoke.id-outlives-tool`. */
  heir?: string;
}

export interface Ending {
  /** As in "a call that ended in a result", if that is not the row's name. */
  noun?: string;
  /** What the client does to bring it about. */
  act?: "cancel" | "hang up";
  code?: ErrorCode;
  /** The requirement that the slot is free, that other calls go on, and that `tool.invoked` has these fields. */
  slot: string;
  others: string;
  invoked?: [id: string, fields: { ok?: boolean; cancelled?: boolean }];
  cells: Record<CallPhase, Case[] | Story | Excuse>;
}

const SUCCEEDED = { ok: true, cancelled: false };
const ABORTED = { ok: false, cancelled: true };
const NEVER_RAN = { started: 0 };
const OWN_RESULTS = "concurrency.own-results";
const OVER = { excuse: "A call ends once." };
const NOT_YET = { excuse: "The tool has not run." };
const STUBBORN = { tool: "wait", takes: "a window", args: { ignoreAbort: true } } as const;
const REPORTING = { tool: "progress", args: { steps: 200, intervalMs: 25 } } as const;
const TIMED = { takes: "a window", hasTimer: true, heir: "timeout.only-its-call" } as const;
const HELLO = { tool: "echo", args: { text: "hello" } } as const;

const refusal = (id: string, code: ErrorCode, call: Case): Case => ({
  ...call,
  answer: [id, code],
  counts: [id, NEVER_RAN],
});
const conflict = (rival: Case["rival"]) =>
  refusal("invoke.id-conflict", "invoke_conflict", { ...HELLO, rival, heir: "invoke.conflict-harmless" });
/** One call that must be answered at once, and one whose gateway is waited out, after which it must not run. */
const stoppedAtTheGateway = (id: string, neverRuns: string): Case[] => [
  { tool: "held", takes: "long", answer: [id], atOnce: id },
  { tool: "held", takes: "a window", answer: [id], counts: [neverRuns, NEVER_RAN] },
];
const inBothWays = (...cases: Case[]) => [false, true].flatMap((resets) => cases.map((one) => ({ ...one, resets })));

export const ENDINGS: Record<string, Ending> = {
  result: {
    slot: "concurrency.sustained",
    others: OWN_RESULTS,
    invoked: ["events.invoked-on-result", SUCCEEDED],
    cells: {
      refused: NOT_YET,
      "in authorization": NOT_YET,
      executing: [
        { ...HELLO, args: { text: "bye", terminate: true }, counts: ["invoke.runs-once", { started: 1 }] },
        { tool: "progress", args: { steps: 2, intervalMs: 0 } },
        { tool: "held", counts: ["gateway.asked-first", { authorized: 1, started: 1 }] },
      ],
      ended: OVER,
    },
  },
  error: {
    noun: "an error",
    code: "tool_error",
    slot: "concurrency.frees-on-error",
    others: OWN_RESULTS,
    invoked: ["events.invoked-on-error", { ok: false, cancelled: false }],
    cells: {
      refused: NOT_YET,
      "in authorization": { excuse: "No fixture makes the gateway throw." },
      executing: [
        { tool: "fail", args: { message: 'It "broke"\n\n' }, answer: ["invoke.tool-error"] },
        // A sidecar may list the subsystems in its schema.
        {
          tool: "setState",
          args: { subsystem: "no-such-name", value: 1 },
          answer: ["invoke.tool-error", "tool_error", "invalid_args"],
        },
      ],
      ended: { story: "invoke.id-outlives-tool" },
    },
  },
  denial: {
    code: "permission_denied",
    slot: "concurrency.frees-on-denial",
    others: OWN_RESULTS,
    cells: {
      refused: { excuse: "The gateway is not asked." },
      "in authorization": [
        {
          tool: "denied",
          answer: ["gateway.denial"],
          counts: ["gateway.denied-never-runs", { started: 0, authorized: 1 }],
        },
      ],
      executing: { excuse: "The gateway has answered." },
      ended: OVER,
    },
  },
  refusal: {
    noun: "invalid arguments",
    slot: "concurrency.frees-on-refusal",
    others: OWN_RESULTS,
    cells: {
      refused: [
        refusal("invoke.args-required", "invalid_args", { tool: "echo" }),
        refusal("invoke.not-callable", "not_invocable", { tool: "inert" }),
        { ...HELLO, lacks: "a known name", answer: ["invoke.exact-name", "not_invocable"] },
        refusal("auth.no-tool-runs", "unauthorized", { ...HELLO, lacks: "a token" }),
        conflict("wait"),
        conflict("held"),
      ],
      "in authorization": { excuse: "It has been let in." },
      executing: { excuse: "It has been let in." },
      ended: OVER,
    },
  },
  "time-out": {
    code: "cancelled",
    slot: "concurrency.frees-on-timeout",
    others: "timeout.only-its-call",
    invoked: ["events.invoked-on-cancel", ABORTED],
    cells: {
      refused: [{ ...conflict("wait"), ...TIMED }],
      "in authorization": stoppedAtTheGateway("timeout.authorizing", "timeout.authorizing"),
      executing: [
        { tool: "wait", takes: "long", answer: ["timeout.executing"], counts: ["timeout.executing", { aborted: 1 }] },
        { ...STUBBORN, answer: ["timeout.never-200"], atOnce: "cancel.stubborn-tool" },
        { ...REPORTING, answer: ["timeout.executing"] },
      ],
      ended: [
        { ...HELLO, ...TIMED },
        { ...TIMED, tool: "fail", args: { message: "early" }, answer: ["invoke.tool-error", "tool_error"] },
        { ...TIMED, tool: "denied", answer: ["gateway.denial", "permission_denied"] },
      ],
    },
  },
  cancel: {
    act: "cancel",
    code: "cancelled",
    slot: "concurrency.frees-on-cancel",
    others: "cancel.only-its-call",
    invoked: ["events.invoked-on-cancel", ABORTED],
    cells: {
      refused: { story: "cancel.not-remembered" },
      "in authorization": stoppedAtTheGateway("cancel.authorizing", "cancel.authorizing-never-runs"),
      executing: [
        { tool: "wait", takes: "long", answer: ["cancel.executing"], counts: ["cancel.aborts-tool", { aborted: 1 }] },
        { ...TIMED, tool: "wait", answer: ["cancel.executing"] },
        { ...STUBBORN, answer: ["cancel.never-200"], atOnce: "cancel.stubborn-tool" },
        { ...REPORTING, timeoutMs: 600_000, answer: ["cancel.executing"] },
      ],
      ended: { story: "cancel.finished-call" },
    },
  },
  "hang-up": {
    act: "hang up",
    slot: "concurrency.frees-on-disconnect",
    others: OWN_RESULTS,
    invoked: ["events.invoked-on-disconnect", {}],
    cells: {
      refused: { story: "http.survives-dropped-connection" },
      "in authorization": inBothWays({ tool: "held", takes: "a window", counts: ["cancel.client-gone", NEVER_RAN] }),
      executing: inBothWays(
        { tool: "wait", takes: "a window", counts: ["cancel.client-gone", { aborted: 1 }] },
        STUBBORN,
      ),
      ended: { story: "invoke.id-outlives-tool" },
    },
  },
  stop: {
    slot: "shutdown.exits",
    others: "shutdown.ends-calls",
    cells: {
      refused: { story: "shutdown.exits" },
      "in authorization": { story: "shutdown.ends-calls" },
      executing: { story: "shutdown.ends-calls" },
      ended: { story: "shutdown.exits" },
    },
  },
};

/** A case, with its place in the table. */
export interface Cell extends Case {
  phase: CallPhase;
  row: string;
  ending: Ending;
}

export const CELLS: Cell[] = Object.entries(ENDINGS).flatMap(([row, ending]) =>
  CALL_PHASES.toReversed().flatMap((phase) => {
    const cases = ending.cells[phase];
    return Array.isArray(cases) ? cases.map((one) => ({ ...one, phase, row, ending })) : [];
  }),
);
