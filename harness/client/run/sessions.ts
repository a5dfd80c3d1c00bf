import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { messageOf, UserError } from "../../../specs/user-error.ts";
import { Violation } from "../../runner/outcomes.ts";
import type { Secrets } from "../../runner/secrets.ts";
import type { Check } from "../checks/check.ts";
import { Project } from "../sidecar/project.ts";
import { Session, type SessionOptions } from "../steps/session.ts";
import type { Place, Subject } from "../subjects/subject.ts";

/** Often enough that a client which only acts when bytes come is not held up. */
const HEARTBEAT_MS = 1000;

export interface Setting extends Omit<SessionOptions, "has"> {
  secrets: Secrets;
  signal: AbortSignal | undefined;
}

/**
 * Runs `use` with a sidecar that listens and has published, and leaves nothing of it behind. A violation gains the
 * timeline, and what the client has to show.
 */
export async function withSidecar<T>(
  setting: Setting & SessionOptions,
  { project, heartbeatMs = HEARTBEAT_MS, ...address }: Place & { heartbeatMs?: number },
  use: (s: Session) => Promise<T>,
): Promise<T> {
  setting.signal?.throwIfAborted();
  const used = project ?? new Project(await mkdtemp(join(tmpdir(), "ucl-client-")));
  const s = new Session(setting, { ...address, project: used, heartbeatMs }, setting.signal);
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
    await addEvidence(error, s, setting.secrets);
    throw error;
  } finally {
    await s.close();
    if (!project) await rm(used.folder, { recursive: true, force: true });
  }
}

/** Gives each story a sidecar and a client of its own, as many at once as the subject allows. */
export class Sessions {
  private readonly inTurn: LimitFunction;
  private place: Place | undefined;

  constructor(
    readonly subject: Subject,
    readonly setting: Setting,
  ) {
    this.inTurn = pLimit(subject.atOnce);
    this.place = subject.place;
  }

  run<T>({ heartbeatMs, behindProxy }: Check, use: (s: Session) => Promise<T>): Promise<T> {
    const { subject, setting } = this;
    return this.inTurn(() =>
      withSidecar({ ...setting, has: subject.has }, { ...this.place, heartbeatMs }, async (s) => {
        try {
          s.client = await subject.start({ ...s.launch, proxy: behindProxy ? await s.bystander.open() : undefined });
          return await use(s);
        } finally {
          // A GUI's server outlives the story, and finds the next sidecar where the last one was.
          this.place &&= { ...this.place, port: s.sidecar.port, token: s.sidecar.token };
        }
      }),
    );
  }
}

async function addEvidence(violation: Violation, s: Session, secrets: Secrets): Promise<void> {
  const timeline = violation.evidence.timeline ?? s.timeline.toString();
  const { log, screenshot } = (await s.client?.evidence(secrets)) ?? {};
  const actual = [violation.evidence.actual, log].filter(Boolean).join("\n") || undefined;
  Object.assign(violation.evidence, { actual, timeline, screenshot });
}
