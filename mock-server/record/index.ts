import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient, UclError } from "../../client/index.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { systemClock } from "../core/clock.ts";
import { createCore } from "../core/index.ts";
import { createSidecar } from "../node/sidecar.ts";
import { autosave } from "./autosave.ts";
import { relay } from "./proxy.ts";
import { Recorder } from "./recorder.ts";
import { scenarioWriter } from "./scenario-file.ts";
import type { Tape } from "./tape.ts";
import { toScenario } from "./to-scenario.ts";

export interface RecordOptions {
  /** The sidecar. */
  origin: string;
  token: string;
  out: string;
  port?: number;
  /** Where to publish a discovery file for the proxy. */
  cwd?: string;
  onWarning(message: string): void;
}

export interface Recording {
  url: string;
  origin: string;
  discoveryPath: string | undefined;
  /** Resolves, with the cause, when the sidecar is gone. */
  lost: Promise<string>;
  /** Saves for the last time, and closes the proxy. */
  stop(): Promise<Tape>;
}

const ANSWER_WITHIN_MS = 10_000;
/** The time that a stream is given to deliver what the sidecar has sent already. */
const DRAIN_MS = 150;
const LAST_READ_MS = 1000;

function cannotRecord(origin: string, error: unknown): unknown {
  if (error instanceof UserError) return error;
  const refused = error instanceof UclError && error.code === "unauthorized";
  const hint = refused
    ? "Pass its current gui.json, or --token."
    : "Check that the sidecar runs there, with a session.";
  return new UserError(`Cannot record ${origin}: ${messageOf(error)}.`, hint);
}

/** Puts a proxy in front of a sidecar. `out` is not touched unless this resolves. */
export async function startRecording({ origin, token, out, port, cwd, onWarning }: RecordOptions): Promise<Recording> {
  const write = scenarioWriter(out, token);
  const client = createClient({ url: origin, token, requestTimeoutMs: ANSWER_WITHIN_MS });
  const recorder = new Recorder(client);
  const following = new AbortController();

  try {
    const { sessionId } = await client.health();
    const { lost } = await recorder.follow(following.signal, onWarning);
    // The stream opens with the events that the sidecar retains from before the recording.
    await sleep(DRAIN_MS);
    await recorder.begin();

    // The proxy is our sidecar with its routes cut off: it listens, guards its Host and publishes itself as that does.
    const core = createCore({ token, sessionId, clock: systemClock, newId: randomUUID });
    const proxy = createSidecar(core, { cwd });
    proxy.server.app.use((req, res) => {
      core.access.checkHost(req);
      return relay(origin, recorder, req, res);
    });
    const address = await proxy.start(port);
    const saver = autosave(
      () => write(toScenario(recorder.tape, recorder.now())),
      (error) => onWarning(messageOf(error)),
    );
    recorder.onChange = saver.changed;
    saver.changed();

    async function stop(): Promise<Tape> {
      await Promise.race([sleep(DRAIN_MS).then(() => recorder.readState()), sleep(LAST_READ_MS, 0, { ref: false })]);
      following.abort();
      try {
        saver.flush();
      } finally {
        await proxy.close();
      }
      return recorder.tape;
    }
    return { url: address.url, origin: address.origin, discoveryPath: proxy.discovery.path, lost, stop };
  } catch (error) {
    following.abort();
    throw cannotRecord(origin, error);
  }
}
