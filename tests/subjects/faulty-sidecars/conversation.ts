import type { Context, PartOverrides, SseEvent } from "../../../mock-server/sidecar.ts";
import type { StreamEvent } from "../../../specs/conversation/contract.ts";
import { changeFrame, fault } from "./fault.ts";

type Conversation = Context["conversation"];

const change = (methods: (usual: Conversation) => Partial<Conversation>): PartOverrides => ({
  conversation: (usual) => ({ ...usual, ...methods(usual) }),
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

export const CONVERSATION_FAULTS = [
  fault("conversation.auth", "leaves the conversation's stream open", {
    authenticate: (authenticate) => (req, body) => req.path === "/conversation/events" || authenticate(req, body),
  }),
  fault(
    "conversation.history",
    "writes an absent seq as null",
    change(({ history }) => ({
      history: () =>
        history().map(
          (event) => (event.kind === "turn" ? { ...event, turn: { ...event.turn, seq: null } } : event) as StreamEvent,
        ),
    })),
  ),
  fault(
    "conversation.no-stored-preview",
    "stores previews",
    keepPreviews((previews, { history }) => ({
      history: () => [...history(), ...previews.map(({ data }) => JSON.parse(data))],
    })),
  ),
  fault(
    "conversation.frames",
    "names every event message",
    changeFrame((frame) => frame.replace("event: turn", "event: message")),
  ),
  fault(
    "conversation.frames",
    "sends only the inside of a preview",
    changeFrame((frame, { name, data }) =>
      name === "preview" ? frame.replace(data, JSON.stringify(JSON.parse(data).preview)) : frame,
    ),
  ),
  fault(
    "conversation.event-ids",
    "gives a result no id",
    changeFrame((frame, { name }) => (name === "result" ? frame.replace(/^id: .*\n/, "") : frame)),
  ),
  fault(
    "conversation.preview-no-id",
    "gives previews an id",
    changeFrame((frame, { name }) => (name === "preview" ? `id: 1\n${frame}` : frame)),
  ),
  fault(
    "conversation.replay-equals-live",
    "replays only the last event of each kind",
    change(({ after }) => ({
      after: (cursor) =>
        after(cursor).filter((event, _, all) => event === all.findLast(({ name }) => name === event.name)),
    })),
  ),
  fault(
    "conversation.history-equals-stream",
    "leaves the newest event out of its history",
    change(({ history }) => ({ history: () => history().slice(0, -1) })),
  ),
  fault(
    "conversation.resume",
    "replays the cursor's own event",
    change(({ after }) => ({ after: (cursor) => after(cursor && cursor - 1) })),
  ),
  fault(
    "conversation.preview-not-replayed",
    "replays the last preview",
    keepPreviews((previews, { after }) => ({ after: (cursor) => [...after(cursor), ...previews.slice(-1)] })),
  ),
];
