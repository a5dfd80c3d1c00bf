// Correct clients of other designs, each as far from the plain one as the spec allows.

import type { IncomingMessage } from "node:http";
import type { ClientObject } from "../../../harness/client/subjects/object.ts";
import { applyEvents, type StreamEvent, type ViewState } from "../../../specs/conversation/index.ts";
import { SUBSYSTEMS } from "../../../specs/protocol/constants.ts";
import { asObject, type Follower, type Json, PlainClient, type Sending } from "../plain-client/client.ts";
import type { Frame } from "../plain-client/parser.ts";
import { later, pause } from "../world.ts";

type OnState = (state: { todos: unknown }) => void;

function polling(everyMs: number): typeof PlainClient {
  return class extends PlainClient {
    private async poll(read: () => Promise<void>): Promise<void> {
      for (; !this.signal.aborted; await pause(everyMs)) await read().catch(() => {});
    }
    override followState(onState: OnState) {
      return this.poll(async () => onState((await this.ask("/state/todos")) as { todos: unknown }));
    }
    override followConversation(onView: (view: ViewState) => void) {
      return this.poll(async () => onView(applyEvents((await this.ask("/conversation")) as unknown as StreamEvent[])));
    }
  };
}

class DroppingRepeats extends PlainClient {
  override resumeHeaders = () => ({});
  override receive(frame: Frame, follower: Follower) {
    if (!(Number(frame.id) <= Number(follower.lastId))) super.receive(frame, follower);
  }
}

/** It trusts the sidecar's replay, and never asks whether that is a new sidecar. */
class CursorOnly extends PlainClient {
  override async noticeRestart() {}
  override address() {
    const { port, searchParams } = new URL(this.sidecar.url);
    return { port: Number(port), token: searchParams.get("session") ?? "" };
  }
}

class Debouncing extends PlainClient {
  private callOff = () => {};
  private putOff = 0;
  override async refresh() {
    if (this.putOff++ > 10) return;
    this.callOff();
    this.callOff = later(400, () => {
      this.putOff = 0;
      void super.refresh();
    });
  }
  override receive(frame: Frame, follower: Follower) {
    follower.lastId = frame.id ?? follower.lastId;
    later(60, () => follower.onFrame(frame));
  }
}

/** It reads at once and side by side, and keeps only the reply to its newest read. */
class NewestReadWins extends PlainClient {
  private newest = 0;
  override async refresh() {
    const mine = ++this.newest;
    await new Promise(setImmediate);
    while (mine === this.newest && !this.signal.aborted) {
      const state = await this.ask("/state").catch(() => undefined);
      if (state) return mine === this.newest ? this.onState({ todos: state.todos }) : undefined;
      await this.wait();
    }
  }
}

/** It puts the token in the body or the query, makes one call at a time, and repeats a call that was refused. */
class Cautious extends PlainClient {
  private queue: Promise<unknown> = Promise.resolve();
  override async send(path: string, { body, headers }: Sending = {}): Promise<IncomingMessage> {
    const { token } = this.address();
    const sending = { body: body && { ...body, token }, headers: { ...headers, authorization: "" } };
    return super.send(body ? path : `${path}?session=${token}`, sending);
  }
  override call(name: string, args: Json, signal: AbortSignal) {
    const once = () => super.call(name, args, signal);
    const result = this.queue
      .then(once)
      .catch((error) => (error.code === "rate_limited" ? once() : Promise.reject(error)));
    this.queue = result.catch(() => {});
    return result;
  }
}

/** When its first stream is gone, it polls for good. */
class FallingBack extends PlainClient {
  override async follow(follower: Follower) {
    await this.connect(follower).catch(() => {});
    for (; !this.signal.aborted; await pause(2000)) await this.refresh();
  }
}

/** It reads each subsystem by itself, one after another, and waits long after a read that fails. */
class Piecemeal extends PlainClient {
  override wait = () => pause(5000);
  override async readState() {
    const state = { todos: null };
    for (const name of SUBSYSTEMS) Object.assign(state, await this.ask(`/state/${name}`));
    this.onState(state);
  }
}

const handingOver = (isWanted: RegExp): typeof PlainClient =>
  class extends PlainClient {
    override followEvents(onEvent: Parameters<PlainClient["followEvents"]>[0]) {
      return super.followEvents((event) => isWanted.test(event.name) && onEvent(event));
    }
  };

class Patient extends PlainClient {
  override wait = () => pause(5000);
}

export const PERMITTED_CLIENTS: Record<string, ClientObject> = {
  "is plain": asObject(PlainClient),
  "sends no Last-Event-ID, and drops repeats by id": asObject(DroppingRepeats, [
    "events",
    "state",
    "conversation",
    "discovery",
  ]),
  "knows only its URL and its cursor": asObject(CursorOnly, ["events", "state"]),
  "delays its reads and its events": asObject(Debouncing, ["events", "state"]),
  "keeps the newest of its reads": asObject(NewestReadWins, ["state"]),
  "is cautious with calls": asObject(Cautious, ["calls", "cancel", "state"]),
  "polls every 50 ms": asObject(polling(50), ["state", "conversation", "discovery"]),
  "polls every 5 s": asObject(polling(5000), ["state", "conversation", "discovery"]),
  "has only the state": { ...asObject(PlainClient, ["state"]), names: [] },
  "has only the state, and waits 5 s between tries": asObject(Patient, ["state"]),
  "polls once its stream is gone": asObject(FallingBack, ["state"]),
  "reads each subsystem by itself": { ...asObject(Piecemeal, ["state"]), subsystems: SUBSYSTEMS },
  "hands over only teammate.*": { ...asObject(handingOver(/^teammate\./), ["events"]), names: ["teammate.*"] },
  "hands over two names": {
    ...asObject(handingOver(/^(state|goal)\.changed$/), ["events", "state"]),
    names: ["server-close", "state.changed", "goal.changed"],
  },
  "waits 5 s between tries": asObject(Patient),
};
