import type { IncomingMessage } from "node:http";
import { dataOf, type Json, PlainClient } from "../plain-client/client.ts";
import type { Frame } from "../plain-client/parser.ts";
import { later } from "../world.ts";
import { defect, givingUpOn, Settled } from "./defect.ts";

export const SYNC_DEFECTS = [
  defect(
    "sync.follows",
    "does not unwrap a subsystem",
    /todos at the start, but the whole result of \/state\/todos/,
    class extends PlainClient {
      override readState = async () => this.onState({ todos: await this.ask("/state/todos") });
    },
  ),
  defect(
    "sync.follows",
    "never reads again",
    /todos after a change/,
    class extends PlainClient {
      override changesState = () => false;
    },
  ),
  defect(
    "sync.any-notice",
    "reads only for the hint todos",
    /after a state.changed with no hints/,
    class extends PlainClient {
      override changesState = (frame: Frame) =>
        frame.name === "tool.invoked" || (dataOf(frame) as Json).subsystem === "todos";
    },
  ),
  defect(
    "sync.values",
    "keeps the old list for null",
    /after the state became null/,
    class extends PlainClient {
      override async readState() {
        const { todos } = await this.ask("/state");
        if (todos) this.onState({ todos });
      }
    },
  ),
  defect(
    "sync.values",
    "decodes each chunk of a reply by itself",
    /after a change to awkward text/,
    class extends PlainClient {
      override unwrap = async (response: IncomingMessage) =>
        JSON.parse((await response.map(String).toArray()).join("")).result;
    },
  ),
  defect(
    "sync.away",
    "stops following when the stream ends",
    /after the stream ended/,
    givingUpOn((code) => code === undefined),
  ),
  defect(
    "sync.evicted",
    "reads only when its first stream opens",
    /whose event was no longer retained/,
    class extends PlainClient {
      private streams = 0;
      override onStreamOpen() {
        if (this.streams++ === 0) super.onStreamOpen();
      }
    },
  ),
  defect(
    "sync.restart",
    "skips revisions that it has seen",
    /after a change that followed a restart/,
    class extends PlainClient {
      private revision = 0;
      override changesState(frame: Frame) {
        const { revision = Infinity } = dataOf(frame) as { revision?: number };
        const isNew = revision > this.revision;
        if (isNew && revision < Infinity) this.revision = revision;
        return isNew && super.changesState(frame);
      }
    },
  ),
  defect("sync.new-address", "reads the discovery file once", /after a restart with a new port/, Settled),
  defect(
    "sync.failed-read",
    "does not try a read again",
    /no todos after a failed read/,
    class extends PlainClient {
      override async afterFailedRead() {}
    },
  ),
  defect(
    "sync.during-read",
    "ignores an event while it reads",
    /after a change during a read/,
    class extends PlainClient {
      override refresh = async () => (this.isReading ? undefined : super.refresh());
    },
  ),
  defect(
    "sync.overtaking",
    "reads side by side",
    /after an older reply arrived last/,
    class extends PlainClient {
      override refresh = (): Promise<void> =>
        this.readState().catch(() => this.wait().then(() => (this.signal.aborted ? undefined : this.refresh())));
    },
  ),
  defect(
    "sync.first-stream",
    "reads before it opens its first stream",
    /after a change just before the first stream/,
    class extends PlainClient {
      private streams = 0;
      override async followState(onState: (state: { todos: unknown }) => void) {
        this.onState = onState;
        await this.refresh();
        await super.followState(onState);
      }
      override onStreamOpen() {
        if (this.streams++ > 0) super.onStreamOpen();
      }
    },
  ),
  defect(
    "sync.after-call",
    "does not read after tool.invoked",
    /after a tool.invoked/,
    class extends PlainClient {
      override changesState = ({ name }: Frame) => name === "state.changed";
    },
  ),
  defect(
    "sync.busy",
    "puts off its read by 250 ms at each event",
    /todos while events keep coming/,
    class extends PlainClient {
      private callOff = () => {};
      override async refresh() {
        this.callOff();
        this.callOff = later(250, () => super.refresh());
      }
    },
  ),
  defect(
    "sync.burst",
    "reads once for each event",
    /read the state \d+ times for one burst/,
    class extends PlainClient {
      private reads = Promise.resolve();
      override refresh() {
        this.reads = this.reads.then(() => super.refresh());
        return this.reads;
      }
    },
  ),
];
