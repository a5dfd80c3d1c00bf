// Plays the steps of a reply as an agent would produce them.
import type {
  AdapterEmit,
  Part,
  SubagentRecord,
  SystemNotice,
  ToolCall,
  Turn,
} from "../../../specs/conversation/contract.ts";
import type { ReplyStep, ReplyTool, StreamedText } from "../../../specs/scenario.ts";
import { isHoldPoint } from "../operator.ts";
import type { PlayedProject } from "../project.ts";
import { asText } from "../template.ts";

/** Once a scenario has been accepted, `saved` stands in place of `play`, and reads that file anew. */
export type ReadyStep = ReplyStep & { saved?(): AdapterEmit[] };

/** The main agent or a subagent, each with a transcript of its own. */
export interface Speaker {
  project: PlayedProject;
  tokenMs: number;
  parentToolUseId: string | null;
  emit(emit: AdapterEmit): void;
  /** Calls back for each client that begins to read the conversation. The returned function stops that. */
  onReader(listener: () => void): () => void;
  lastSeq(): number;
  /** Adds a turn to the transcript, or replaces the one with its id. */
  putTurn(turn: Turn): void;
}

/** Each preview repeats all the text so far, so a long text gets several words to a preview. */
const MAX_PREVIEWS = 200;
/** How many token pauses a tool card stays in a state that the scenario gives no length. */
const PAUSES_PER_STATE = 8;

export function timestamp(clock: { now(): number }): string {
  return new Date(clock.now()).toISOString();
}

export async function playSteps(steps: readonly ReadyStep[], speaker: Speaker): Promise<void> {
  const { project, emit } = speaker;
  for (const { text, reasoning, tool, parts, notice, saved, pauseMs, hold, result, emit: verbatim } of steps) {
    if (reasoning !== undefined) await write("reasoning", reasoning, speaker);
    if (text !== undefined) await write("text", text, speaker);
    if (tool) await useTool(tool, speaker);
    if (parts) speaker.putTurn(newTurn(parts, speaker));
    if (notice)
      emit({ kind: "notice", notice: { id: project.newId(), at: timestamp(project), ...notice } as SystemNotice });
    if (verbatim) emit(verbatim);
    if (saved) await playSaved(saved(), speaker);
    if (result) emit({ kind: "result", result });
    if (hold !== undefined) await project.hold(hold);
    await project.sleep(pauseMs ?? 0);
  }
}

function newTurn(parts: Part[], { project, lastSeq }: Speaker): Turn {
  const [id, seq] = [project.newId(), lastSeq() + 1];
  return { id, role: "assistant", origin: { kind: "user-input" }, parts, timestamp: timestamp(project), seq };
}

async function write(kind: "text" | "reasoning", streamed: StreamedText, speaker: Speaker): Promise<void> {
  const { project, parentToolUseId, emit } = speaker;
  const [messageId, pieces] = [project.newId(), [streamed].flat()];
  let text = "";
  const preview = () =>
    text && emit({ kind: "preview", preview: { messageId, parentToolUseId, blocks: [{ index: 0, kind, text }] } });
  // Previews never replay, so a page that connects during a hold would see none of the text.
  const stopRepeating = pieces.some(isHoldPoint) ? speaker.onReader(preview) : undefined;
  try {
    for (const piece of pieces) {
      if (isHoldPoint(piece)) await project.hold(piece.hold);
      else {
        for (const token of tokensOf(asText(piece))) {
          text += token;
          preview();
          await project.sleep(speaker.tokenMs);
        }
      }
    }
  } finally {
    stopRepeating?.();
  }
  // A subagent's turn lies inside a tool card, where it cannot take its preview's place.
  if (parentToolUseId) emit({ kind: "preview", preview: { messageId, parentToolUseId, blocks: [] } });
  speaker.putTurn({ ...newTurn([{ type: kind, text }], speaker), meta: { model: "mock", apiMessageId: messageId } });
}

function* tokensOf(text: string): Generator<string> {
  const words = text.match(/\S+\s*|\s+/g) ?? [];
  const stride = Math.ceil(words.length / MAX_PREVIEWS);
  for (let at = 0; at < words.length; at += stride) yield words.slice(at, at + stride).join("");
}

async function useTool(tool: ReplyTool, speaker: Speaker): Promise<void> {
  const { project } = speaker;
  const { name, input = {}, caller = tool.subagent ? "subagent" : "model", mcpServer, skill, approval } = tool;
  const call: ToolCall = { toolCallId: project.newId(), name, caller, mcpServer, skill, state: "pending", input };
  const turn = newTurn([{ type: "tool-call", call }], speaker);
  const show = (change: Partial<ToolCall>) => {
    Object.assign(call, change);
    speaker.putTurn(turn);
  };
  const pauseMs = speaker.tokenMs * PAUSES_PER_STATE;

  show({});
  await project.sleep(pauseMs);
  if (approval) {
    show({ state: "approval-pending" });
    const { allow, reason } =
      approval === "ask"
        ? await project.approval(name, input)
        : await project.sleep(pauseMs).then(() => ({ allow: approval === "allow", reason: undefined }));
    if (!allow) return show({ state: "approval-denied", errorText: reason });
  }
  show({ state: "running" });
  if (tool.subagent) await delegate(tool.subagent, call.toolCallId, speaker, (subagent) => show({ subagent }));
  await project.sleep(tool.durationMs ?? pauseMs);
  if (tool.hold !== undefined) await project.hold(tool.hold);
  show(
    tool.error === undefined ? { state: "success", output: tool.output } : { state: "error", errorText: tool.error },
  );
}

async function delegate(
  { description, steps, status = "completed" }: NonNullable<ReplyTool["subagent"]>,
  parentToolCallId: string,
  speaker: Speaker,
  show: (record: SubagentRecord) => void,
): Promise<void> {
  const { project } = speaker;
  const [taskId, startedAt] = [project.newId(), project.now()];
  const turns = new Map<string, Turn>();
  const toolsUsed = () => [...turns.values()].flatMap(({ parts }) => parts.filter((part) => part.type === "tool-call"));
  const record = (): SubagentRecord => ({
    taskId,
    description,
    status: "running",
    progress: toolsUsed().map(({ call }) => `Using ${call.name}`),
    transcript: [...turns.values()],
  });
  const subagent: Speaker = {
    ...speaker,
    parentToolUseId: parentToolCallId,
    lastSeq: () => turns.size,
    putTurn(turn) {
      turns.set(turn.id, { ...turn, parentTaskId: taskId });
      show(record());
    },
  };
  const prompt = newTurn([{ type: "text", text: description }], subagent);
  subagent.putTurn({ ...prompt, role: "user", origin: { kind: "subagent-prompt", parentToolCallId } });
  await playSteps(steps, subagent);
  show({ ...record(), status, usage: { toolUses: toolsUsed().length, durationMs: project.now() - startedAt } });
}

/** Its turns keep their ids, and move behind those that the conversation has already. */
async function playSaved(events: AdapterEmit[], { project, emit, lastSeq, tokenMs }: Speaker): Promise<void> {
  const offset = lastSeq();
  for (const event of events) {
    if (event.kind === "turn" && event.turn.seq !== undefined) event.turn.seq += offset;
    emit(event);
    await project.sleep(tokenMs);
  }
}
