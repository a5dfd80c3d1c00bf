import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient, type StreamStatus, type UclClient, UclError } from "../../client/index.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { systemClock } from "../core/clock.ts";
import { createCore } from "../core/index.ts";
import { createSidecar } from "../node/sidecar.ts";
import { type Clean, cleaner } from "./clean.ts";
import { createDraft, type Draft } from "./draft.ts";
import { openOutFile } from "./out-file.ts";
import { relay } from "./proxy.ts";
import { createRecorder, type Recorder } from "./recorder.ts";

interface RecordOptions {
  /** The sidecar. */
  origin: string;
  token: string;
  out: string;
  port?: number;
  /** Where to publish a discovery file for the proxy. */
  cwd?: string;
  /** Gets each warning once. */
  onWarning(message: string): void;
  /** Gets the path at which the earlier content of `out` now is. */
  onKept?(copy: string): void;
}

const ANSWER_WITHIN_MS = 10_000;
/** The time that a stream is given to deliver what the sidecar has sent already. */
const DRAIN_MS = 150;
const LAST_READ_MS = 1000;
const SETTLE_EVERY_MS = 50;
const SHORTEST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 2000;
/** Saving a long recording takes a while, so the wait for the next save is this many times as long. */
const WAIT_PER_SAVE = 4;

/** Saves at once, and soon after each change, until the signal aborts. */
async function autosave(draft: Draft, save: () => Promise<void>, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const startedAt = performance.now();
    if (draft.hasChanged) {
      draft.hasChanged = false;
      await save();
    }
    const waitMs = Math.max(SHORTEST_WAIT_MS, (performance.now() - startedAt) * WAIT_PER_SAVE);
    await sleep(Math.min(waitMs, LONGEST_WAIT_MS), undefined, { signal }).catch(() => {});
  }
}

/** Resolves once the event stream is open. A stream that drops is resumed for as long as the sidecar listens. */
function follow(client: UclClient, { onEvent }: Recorder, signal: AbortSignal, warn: (message: string) => void) {
  return new Promise<{ lost: Promise<string> }>((opened, failed) => {
    const lost = new Promise<string>((resolve) => {
      const giveUp = (error: unknown) => {
        failed(error);
        resolve(messageOf(error));
      };
      const onStatus = (status: StreamStatus) => {
        if (status.state === "open") opened({ lost });
        else if (status.error.code === "unreachable") giveUp(status.error);
        else failed(status.error);
      };
      const onGap = (cause: string) =>
        cause === "restarted" ? giveUp("The sidecar restarted") : warn("Some events came too fast to be recorded.");
      client.followEvents({ signal, onStatus, onGap, onEvent }).catch(giveUp);
    });
  });
}

function cannotRecord(origin: string, error: unknown, clean: Clean): unknown {
  if (error instanceof UserError) return error;
  const refused = error instanceof UclError && error.code === "unauthorized";
  const hint = refused
    ? "Pass its current gui.json, or --token."
    : "Check that the sidecar runs there, with a session.";
  return new UserError(`Cannot record ${origin}: ${clean(messageOf(error))}.`, hint);
}

/** Puts a proxy in front of a sidecar. `out` is not touched unless this resolves. */
export async function startRecording(options: RecordOptions) {
  const { origin, token, out, port, cwd, onWarning, onKept = () => {} } = options;
  const clean = cleaner(token);
  const warned = new Set<string>();
  function warn(message: string): void {
    if (!warned.has(message)) onWarning(clean(message));
    warned.add(message);
  }
  const file = await openOutFile(out, onKept);
  const draft = createDraft(file.layout, warn);
  const client = createClient({ url: origin, token, requestTimeoutMs: ANSWER_WITHIN_MS });
  const recorder = createRecorder(client, draft, clean);
  const following = new AbortController();

  try {
    const { sessionId } = await client.health();
    const { signal } = following;
    const { lost } = await follow(client, recorder, signal, warn);
    // The stream opens with the events that the sidecar retains from before the recording.
    await sleep(DRAIN_MS);
    await recorder.begin();
    if (draft.limit) throw new UserError(`The tools and state of ${origin} are over the limit of ${draft.limit}.`);

    // The proxy is our sidecar with its routes cut off: it listens, guards its Host and publishes itself as that does.
    const core = createCore({ token, sessionId, clock: systemClock, newId: randomUUID });
    const proxy = createSidecar(core, { cwd });
    proxy.server.app.use((req, res) => {
      core.access.checkHost(req);
      return relay(origin, recorder, req, res);
    });
    const address = await proxy.start(port);
    const save = () => file.save(draft.text());
    const saving = autosave(draft, () => save().catch((error) => warn(messageOf(error))), signal);

    async function settleUntilFull(): Promise<undefined> {
      while (!draft.limit && !signal.aborted) {
        recorder.settle();
        await sleep(SETTLE_EVERY_MS);
      }
    }

    /** Saves for the last time, and closes the proxy. Gives the counts of what is saved, and any limit reached. */
    async function stop() {
      await Promise.race([sleep(DRAIN_MS).then(() => recorder.readState()), sleep(LAST_READ_MS, 0, { ref: false })]);
      following.abort();
      recorder.finish();
      await saving.then(save).finally(() => proxy.close());
      return { ...draft.saved, limit: draft.limit };
    }
    // With the cause if the sidecar is gone, and without one at a limit.
    const ended = Promise.race([lost.then(clean), settleUntilFull()]);
    return { origin: address.origin, discoveryPath: proxy.discovery.path, ended, stop };
  } catch (error) {
    following.abort();
    throw cannotRecord(origin, error, clean);
  }
}
