import type { SseEvent } from "../../../mock-server/core/streams.ts";
import type { StreamEvent } from "../../../specs/conversation/contract.ts";
import { changeFrame, changeResult, flushedOnABeat } from "../variant/changes.ts";
import type { Changes, Parts } from "../variant/start.ts";
import { defect } from "./defect.ts";

type Conversation = Parts["conversation"];

const change = (methods: (usual: Conversation) => Partial<Conversation>): Changes => ({
  conversation: (usual) => methods(usual),
});

const keepPreviews = (use: (previews: SseEvent[], usual: Conversation) => Partial<Conversation>) =>
  change((usual) => {
    const previews: SseEvent[] = [];
    const broadcast = (event: SseEvent) => {
      if (event.name === "preview") previews.push(event);
      usual.broadcast(event);
    };
    return { broadcast, ...use(previews, usual) };
  });

export default [
  defect("conversation.auth", "leaves the conversation's stream open", {
    "access.authenticate": (authenticate) => (req) => req.path === "/conversation/events" || authenticate(req),
  }),
  defect(
    "conversation.history",
    "writes an absent seq as null",
    change(({ history }) => ({
      history: () =>
        history().map(
          (event) => (event.kind === "turn" ? { ...event, turn: { ...event.turn, seq: null } } : event) as StreamEvent,
        ),
    })),
  ),
  defect(
    "conversation.no-stored-preview",
    "stores previews",
    keepPreviews((previews, { history }) => ({
      history: () => [...history(), ...previews.map(({ data }) => JSON.parse(data))],
    })),
  ),
  defect(
    "conversation.frames",
    "names every event message",
    changeFrame((frame) => frame.replace("event: turn", "event: message")),
  ),
  defect(
    "conversation.frames",
    "sends only the inside of a preview",
    changeFrame((frame, { name, data }) =>
      name === "preview" ? frame.replace(data, JSON.stringify(JSON.parse(data).preview)) : frame,
    ),
  ),
  defect(
    "conversation.event-ids",
    "gives a result no id",
    changeFrame((frame, { name }) => (name === "result" ? frame.replace(/^id: .*\n/, "") : frame)),
  ),
  defect(
    "conversation.preview-no-id",
    "gives previews an id",
    changeFrame((frame, { name }) => (name === "preview" ? `id: 1\n${frame}` : frame)),
  ),
  defect(
    "conversation.replay-equals-live",
    "replays only the last event of each kind",
    change(({ after }) => ({
      after: (cursor) =>
        after(cursor).filter((event, _, all) => event === all.findLast(({ name }) => name === event.name)),
    })),
  ),
  defect(
    "conversation.history-equals-stream",
    "leaves the newest event out of its history",
    change(({ history }) => ({ history: () => history().slice(0, -1) })),
  ),
  defect(
    "conversation.resume",
    "replays the cursor's own event",
    change(({ after }) => ({ after: (cursor) => after(cursor && cursor - 1) })),
  ),
  defect(
    "conversation.preview-not-replayed",
    "replays the last preview",
    keepPreviews((previews, { after }) => ({ after: (cursor) => [...after(cursor), ...previews.slice(-1)] })),
  ),
  defect(
    "conversation.history",
    "gives null for an empty conversation",
    changeResult("GET /conversation", (history) => (history.length ? history : null)),
  ),
  defect(
    "conversation.text-intact",
    "normalises the text",
    change(({ emit }) => ({ emit: (event) => emit(JSON.parse(JSON.stringify(event).normalize())) })),
  ),
  defect(
    "conversation.prompt",
    "flushes its replay only on a beat",
    flushedOnABeat((_, isReplay, path) => isReplay && path !== "/events"),
  ),
  defect(
    "conversation.prompt",
    "flushes live turns only on a beat",
    flushedOnABeat((_, isReplay, path) => !isReplay && path !== "/events"),
  ),
  defect(
    "conversation.no-loss",
    "keeps only the newest 256 events",
    change(() => ({ retention: { events: 256, bytes: Number.POSITIVE_INFINITY } })),
  ),
  defect(
    "conversation.no-loss",
    "gives only the newest 500 events as its history",
    change(({ history }) => ({ history: () => history().slice(-500) })),
  ),
  defect(
    "conversation.no-loss",
    "replays through a queue of 1,000",
    change(({ after }) => ({ after: (cursor) => after(cursor).slice(0, 1000) })),
  ),
];
