// The conversation of one scenario: it takes messages, and plays one reply at a time.
import type { AdapterEmit, SessionSnapshot } from "../../../specs/conversation/contract.ts";
import type { ReplyStep } from "../../../specs/scenario.ts";
import { messageOf } from "../../../specs/user-error.ts";
import type { Core } from "../../core/index.ts";
import { Refusal } from "../../core/refusal.ts";
import type { ScenarioDefinition } from "../define.ts";
import type { Output, PlayedProject } from "../project.ts";
import { fill } from "../template.ts";
import { playSteps, type Speaker, timestamp } from "./steps.ts";

export type Chat = ReturnType<typeof createChat>;

interface Setting {
  core: Core;
  output: Output;
  warn(message: string): void;
  /** Functions, since an edit replaces both while the conversation goes on. */
  scenario(): ScenarioDefinition;
  project(): PlayedProject;
}

const DEFAULT_TOKEN_MS = 25;
const MAX_WAITING = 100;
const NO_REPLY: ReplyStep[] = [{ text: "This scenario has no reply to that." }];

export function createChat({ core, output, warn, scenario, project: currentProject }: Setting) {
  const { signal, now, newId } = currentProject();
  const script = () => scenario().conversation ?? {};
  let queue = Promise.resolve();
  let waiting = 0;
  let received = 0;
  let lastSeq = 0;
  let lastKind: AdapterEmit["kind"] | undefined;
  let snapshot: SessionSnapshot | undefined;
  let sentHistory: string | undefined;

  function add(event: AdapterEmit): void {
    if (event.kind === "turn") lastSeq = Math.max(lastSeq, Math.ceil(event.turn.seq ?? 0));
    if (event.kind === "snapshot") snapshot = event.snapshot;
    lastKind = event.kind;
    output.emit(event);
  }

  const emit = (event: AdapterEmit) => void (signal.aborted || add(event));

  const speaker = (): Speaker => ({
    project: currentProject().until(signal),
    tokenMs: script().tokenMs ?? DEFAULT_TOKEN_MS,
    parentToolUseId: null,
    emit,
    onReader: core.conversation.subscribed.on,
    lastSeq: () => lastSeq,
    putTurn: (turn) => emit({ kind: "turn", turn }),
  });

  async function run(makeSteps: () => ReplyStep[] | Promise<ReplyStep[]>): Promise<void> {
    const startedAt = now();
    const end = (subtype: "success" | "error_during_execution") =>
      emit({ kind: "result", result: { subtype, durationMs: now() - startedAt } });
    try {
      // No message stands between this run and the last, so the snapshot marks its start.
      if (snapshot && lastKind === "result") emit({ kind: "snapshot", snapshot });
      lastKind = undefined;
      const steps = await makeSteps();
      await playSteps(steps, speaker());
      if (lastKind !== "result" && !steps.some((step) => step.result)) end("success");
    } catch (error) {
      if (!signal.aborted) warn(`a reply failed: ${messageOf(error)}`);
      end("error_during_execution");
    }
  }

  function enqueue(makeSteps: () => ReplyStep[] | Promise<ReplyStep[]>): Promise<void> {
    waiting += 1;
    queue = queue.then(() => run(makeSteps)).finally(() => waiting--);
    return queue;
  }

  return {
    emit: add,
    /** Resolves when it has been said. It never rejects. */
    say: (steps: ReplyStep[]) => enqueue(() => steps),
    /** Sends the scenario's history, unless it has been sent as it is. What an earlier session kept takes its place. */
    loadHistory(kept?: AdapterEmit[]): void {
      const { history = [] } = script();
      const text = JSON.stringify(history);
      if (text !== sentHistory) (kept ?? history).forEach(add);
      sentHistory = text;
      // That one named the earlier session.
      if (kept) snapshot = undefined;
    },
    /** Adds the user's turn, and queues the reply. */
    receive(text: unknown) {
      if (typeof text !== "string" || text.trim() === "")
        throw new Refusal("bad_request", "text must be a string with something in it");
      if (waiting >= MAX_WAITING) throw new Refusal("rate_limited", `${MAX_WAITING} messages are waiting for replies`);
      if (!snapshot) emit({ kind: "snapshot", snapshot: snapshotOf(core, timestamp({ now })) });
      const [id, seq, origin] = [newId(), lastSeq + 1, { kind: "user-input" } as const];
      const parts = [{ type: "text", text } as const];
      emit({ kind: "turn", turn: { id, role: "user", origin, parts, timestamp: timestamp({ now }), seq } });
      const reply = script().replies?.find(({ when = "" }) => text.toLowerCase().includes(when.toLowerCase()));
      const steps = reply?.steps ?? NO_REPLY;
      const count = ++received;
      enqueue(() => (typeof steps === "function" ? steps(text, speaker().project) : fill(steps, { text, count })));
      return { turnId: id };
    },
  };
}

function snapshotOf({ settings, state, tools }: Core, updatedAt: string): SessionSnapshot {
  return {
    sessionId: settings.sessionId,
    model: "mock",
    permissionMode: String(state.get("approvalMode")),
    tools: tools.list().map(({ name }) => name),
    mcpServers: [],
    plugins: [],
    skills: [],
    slashCommands: [],
    agents: [],
    updatedAt,
  };
}
