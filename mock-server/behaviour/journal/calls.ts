// The newest calls, with their arguments whole, which the journal's bodies are not.
import type { MockCall } from "../../../specs/control.ts";
import { emitter, type Watch } from "../../core/async.ts";
import type { Call } from "../../core/calls.ts";
import type { Reply, Request } from "../../core/exchange.ts";
import type { Core } from "../../core/index.ts";
import { isObject, jsonProblem, toJson } from "../../core/json.ts";
import { holds } from "../../scenario/match.ts";
import type { Behaviour } from "../behaviour.ts";
import { isCall } from "../faults/route.ts";
import { JOURNAL_LENGTH } from "./journal.ts";

const ARGS_LENGTH = 16 * 1024 * 1024;

/** Its arguments are JSON text, which no handler can edit. */
type CallRecord = Omit<MockCall, "args"> & { args: string };

const present = (record: CallRecord): MockCall => ({ ...structuredClone(record), args: JSON.parse(record.args) });

export type CallLog = ReturnType<typeof createCallLog>;

export function createCallLog() {
  const added = emitter<CallRecord>();
  let records: CallRecord[] = [];
  let length = 0;

  function add(name: string, args: unknown, invokeId: unknown, at: number): CallRecord {
    const text = isObject(args) && !jsonProblem(args) ? toJson(args) : "{}";
    const record = { name, args: text, invokeId: typeof invokeId === "string" ? invokeId : "", at };
    records.push(record);
    length += text.length;
    while (records.length > JOURNAL_LENGTH || length > ARGS_LENGTH) length -= records.shift()?.args.length ?? length;
    added.emit(record);
    return record;
  }

  function keepOnly(stays: (record: CallRecord) => boolean): void {
    records = records.filter(stays);
    length = records.reduce((sum, { args }) => sum + args.length, 0);
  }

  /** Notes one sidecar's calls. */
  function behaviour({ invocation, settings: { clock } }: Core): Behaviour {
    const admitted = new WeakMap<Request, { call: Call; record: CallRecord }>();
    invocation.admitted.on(({ call, request }) => {
      admitted.set(request, { call, record: add(call.tool.name, call.args, call.invokeId, clock.now()) });
    });

    function end(request: Request, reply: Reply): void {
      const { param: name, body } = request;
      const { code, error: message } = JSON.parse(reply.status === 200 ? "{}" : `${reply.body}`);
      const known = admitted.get(request);
      if (!known && (name === undefined || !body || code === "unauthorized")) return;
      const record = known?.record ?? add(`${name}`, body?.args, body?.invokeId, clock.now());
      record.ending = known?.call.ending ?? "refusal";
      if (code !== undefined) record.error = { code, message };
    }

    return {
      wire(wire, request) {
        if (request.method !== "POST") return wire;
        return {
          ...wire,
          send(reply) {
            // Not known sooner: like pi, the path is tidied after the wire is made.
            if (isCall(request)) end(request, reply);
            wire.send(reply);
          },
        };
      },
    };
  }

  return {
    behaviour,
    read: (name?: string) => records.filter((record) => name === undefined || record.name === name).map(present),
    /** Watches for the first call that matches, past or future, and gives the way to read how it stands. */
    firstMatch:
      (name: string, args: object = {}): Watch<() => MockCall> =>
      (found) => {
        const fits = (record: CallRecord) => record.name === name && holds(JSON.parse(record.args), args);
        const past = records.find(fits);
        if (past) found(() => present(past));
        return added.on((record) => fits(record) && found(() => present(record)));
      },
    clear: () => keepOnly(({ ending }) => !ending),
    reset: () => keepOnly(() => false),
  };
}
