import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, UserError } from "../../../specs/user-error.ts";
import { Violation } from "../../runner/outcomes.ts";
import type { Secrets } from "../../runner/secrets.ts";
import type { Attempt } from "../../runner/suite.ts";
import type { Check } from "../checks/check.ts";
import { Project } from "../sidecar/project.ts";
import { Session, type SessionOptions, type Topic } from "../steps/session.ts";
import type { Address, Reach, Subject } from "../subjects/subject.ts";

/** Often enough that a client which only acts when bytes come is not held up. */
const HEARTBEAT_MS = 1000;

export interface Setting extends Omit<SessionOptions, keyof Reach | "topic"> {
  secrets: Secrets;
}

/**
 * Runs `use` with a sidecar that listens and has published, and leaves nothing of it behind. A violation gains the
 * timeline, and what the client has to show.
 */
export async function withSidecar<T>(
  setting: Setting & SessionOptions,
  { project, heartbeatMs = HEARTBEAT_MS, ...address }: Address & { heartbeatMs?: number },
  use: (s: Session) => Promise<T>,
): Promise<T> {
  setting.signal.throwIfAborted();
  const used = project ?? new Project(await mkdtemp(join(tmpdir(), "ucl-client-")));
  const s = new Session(setting, { ...address, project: used, heartbeatMs });
  try {
    await s.sidecar.listen().catch((error) => {
      throw new UserError(
        `Cannot listen on port ${address.port}: ${messageOf(error)}`,
        "Stop what listens there, or choose another --port.",
      );
    });
    s.sidecar.publish();
    return await use(s);
  } catch (error) {
    for (const token of s.sidecar.tokens) setting.secrets.add(token);
    if (!(error instanceof Violation)) throw error;
    project?.expectUndisturbed();
    const { actual, timeline = String(s.timeline) } = error.evidence;
    const { log, screenshot } = (await s.client?.evidence(setting.secrets)) ?? {};
    throw error.with({ actual: [actual, log].filter(Boolean).join("\n") || undefined, timeline, screenshot });
  } finally {
    await s.close();
    if (!project) await rm(used.folder, { recursive: true, force: true });
  }
}

/** Gives a story a sidecar and a client of its own. */
export function withClient<T>(
  subject: Subject,
  setting: Setting & { topic: Topic },
  { heartbeatMs, behindProxy }: Partial<Check>,
  use: (s: Session) => Promise<T>,
): Promise<T> {
  return withSidecar({ ...subject, ...setting }, { ...subject.address, heartbeatMs }, async (s) => {
    try {
      s.client = await subject.start({ ...s.launch, proxy: behindProxy ? await s.bystander.open() : undefined });
      return await use(s);
    } finally {
      // A GUI's server outlives the story, and finds the next sidecar where the last one was.
      subject.address &&= { ...subject.address, port: s.sidecar.port, token: s.sidecar.token };
    }
  });
}

/** One try of a check on a client. */
export interface Trial {
  subject: Subject;
  setting: Setting;
  topic: Topic;
  attempt: Attempt;
}

/** Plays a story once there is room for one more copy of the client. */
export function inSession<T>(
  { subject, setting, topic, attempt }: Trial,
  check: Check,
  use: (s: Session) => Promise<T>,
) {
  const { room, signal, doubts } = attempt;
  return room.take(1, () => withClient(subject, { ...setting, topic, signal, doubts }, check, use));
}
