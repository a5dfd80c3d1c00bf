import type { ServerResponse } from "node:http";
import { Refusal } from "../../../mock-server/core/refusal.ts";
import type { SseEvent, Stream } from "../../../mock-server/core/streams.ts";
import type { StreamEvent } from "../../../specs/conversation/contract.ts";
import type { ErrorCode } from "../../../specs/protocol/constants.ts";
import { changeFrame, changeResult, flushedOnABeat, intercept, never, onMessage } from "../variant/changes.ts";
import type { Changes, Parts } from "../variant/start.ts";
import { later, pause } from "../world.ts";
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

const refusesMessages = (code: ErrorCode) =>
  onMessage(() => {
    throw new Refusal(code, "Not now");
  });

const isOurs = ({ request }: Stream) => request.path === "/conversation/events";

/** Gives the conversation's streams another heartbeat. */
const beating = (start: (stream: Stream, usual: () => () => void) => () => void): Changes => ({
  "streams.heartbeat": (usual) => (stream) => (isOurs(stream) ? start(stream, () => usual(stream)) : usual(stream)),
});

export default [
  defect("conversation.auth", "leaves the conversation's stream open", "with no token answered 200", {
    "access.authenticate": (authenticate) => (req) => req.path === "/conversation/events" || authenticate(req),
  }),
  defect(
    "conversation.takes-message",
    "refuses every message",
    "answered 400 bad_request",
    refusesMessages("bad_request"),
  ),
  defect("conversation.takes-message", "never has room", "answered 429 rate_limited", refusesMessages("rate_limited")),
  defect(
    "conversation.takes-message",
    "has no session for messages alone",
    "It has a session",
    refusesMessages("no_context"),
  ),
  defect(
    "conversation.takes-message",
    "drops a message that it took",
    "added no turn",
    onMessage(() => ({ turnId: "t" })),
  ),
  defect(
    "conversation.history",
    "writes an absent seq as null",
    "In entry 0 of GET /conversation, $.turn.seq must be number",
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
    "GET /conversation holds a preview",
    keepPreviews((previews, { history }) => ({
      history: () => [...history(), ...previews.map(({ data }) => JSON.parse(data))],
    })),
  ),
  defect(
    "conversation.frames",
    "names every event message",
    "the name of an event",
    changeFrame((frame) => frame.replace("event: turn", "event: message")),
  ),
  defect(
    "conversation.frames",
    "sends only the inside of a preview",
    'data of a "preview" event, $.kind is missing',
    changeFrame((frame, { name, data }) =>
      name === "preview" ? frame.replace(data, JSON.stringify(JSON.parse(data).preview)) : frame,
    ),
  ),
  defect(
    "conversation.event-ids",
    "gives a result no id",
    'A "result" event has no id',
    changeFrame((frame, { name }) => (name === "result" ? frame.replace(/^id: .*\n/, "") : frame)),
  ),
  defect(
    "conversation.preview-no-id",
    "gives previews an id",
    "the id of a preview",
    changeFrame((frame, { name }) => (name === "preview" ? `id: 1\n${frame}` : frame)),
  ),
  defect(
    "conversation.replay-equals-live",
    "replays only the last event of each kind",
    "the replay",
    change(({ after }) => ({
      after: (cursor) =>
        after(cursor).filter((event, _, all) => event === all.findLast(({ name }) => name === event.name)),
    })),
  ),
  defect(
    "conversation.history-equals-stream",
    "leaves the newest event out of its history",
    "the history of what the stream carried",
    change(({ history }) => ({ history: () => history().slice(0, -1) })),
  ),
  defect(
    "conversation.resume",
    "replays the cursor's own event",
    "the replay holds after number 1",
    change(({ after }) => ({ after: (cursor) => after(cursor && cursor - 1) })),
  ),
  defect(
    "conversation.preview-not-replayed",
    "replays the last preview",
    "A preview was replayed to a later client",
    keepPreviews((previews, { after }) => ({ after: (cursor) => [...after(cursor), ...previews.slice(-1)] })),
  ),
  defect(
    "conversation.history",
    "gives null for an empty conversation",
    "result of GET /conversation is no array",
    changeResult("GET /conversation", (history) => (history.length ? history : null)),
  ),
  defect(
    "conversation.text-intact",
    "normalises the text",
    "the text of a message on the stream",
    change(({ emit }) => ({ emit: (event) => emit(JSON.parse(JSON.stringify(event).normalize())) })),
  ),
  defect(
    "conversation.prompt",
    "flushes its replay only on a beat",
    "arrived only with the next heartbeat",
    flushedOnABeat((_, isReplay, path) => isReplay && path !== "/events"),
  ),
  defect(
    "conversation.prompt",
    "flushes live turns only on a beat",
    "arrived only with the next heartbeat",
    flushedOnABeat((_, isReplay, path) => !isReplay && path !== "/events"),
  ),
  defect(
    "conversation.no-loss",
    "keeps only the newest 256 events",
    "the events that the replay of a long conversation lacks",
    change(() => ({ retention: { events: 256, bytes: Number.POSITIVE_INFINITY } })),
  ),
  defect(
    "conversation.no-loss",
    "gives only the newest 500 events as its history",
    "the turns that the history of a long conversation lacks",
    change(({ history }) => ({ history: () => history().slice(-500) })),
  ),
  defect(
    "conversation.no-loss",
    "replays through a queue of 1,000",
    "the events that the replay of a long conversation lacks",
    change(({ after }) => ({ after: (cursor) => after(cursor).slice(0, 1000) })),
  ),
  defect("conversation.auth", "takes messages from anybody", "POST /conversation/messages with no token answered 400", {
    "access.authenticate": (authenticate) => (req) => req.path === "/conversation/messages" || authenticate(req),
  }),
  defect(
    "conversation.needs-text",
    "takes a blank message",
    'with text: " " answered 200',
    onMessage((usual, text) => (text !== " " ? usual() : { turnId: "t" })),
  ),
  defect(
    "conversation.any-body",
    "reads only the first chunk of a message",
    "split inside characters in chunks answered 400",
    {
      "bodies.read": (read) => async (req) => {
        const body = await read(req);
        return req.path === "/conversation/messages" && req.headers["transfer-encoding"] ? { token: body.token } : body;
      },
    },
  ),
  defect(
    "conversation.stays-open",
    "ends the stream after its replay",
    "closed soon after it had opened",
    beating((stream) => later(0, () => stream.end())),
  ),
  defect(
    "conversation.heartbeat",
    "sends no heartbeat",
    "carried no comment",
    beating(() => () => {}),
  ),
  defect(
    "conversation.heartbeat-after-event",
    "stops its timer at an event",
    "carried no comment",
    beating((stream, usual) => {
      const [stop, { write }] = [usual(), stream];
      stream.write = (text) => {
        if (text.includes("data:")) stop();
        write(text);
      };
      return stop;
    }),
  ),
  defect(
    "conversation.long-lived",
    "ends every stream after 30 s",
    "The stream was closed",
    beating((stream, usual) => {
      later(30_000, () => stream.end());
      return usual();
    }),
  ),
  defect(
    "conversation.headers-at-once",
    "sends the headers late",
    "had not arrived after 1000 ms",
    changeResult("GET /conversation/events", (subscribe) => pause(1200).then(() => subscribe)),
  ),
  defect(
    "conversation.every-client",
    "forgets all clients when one leaves",
    "An event caused after the stream opened did not arrive",
    intercept(
      (req, res, { conversation }) =>
        void (req.path === "/conversation/events" && res.on("close", () => conversation.subscribers.clear())),
    ),
  ),
  defect(
    "conversation.unknown-id",
    "holds live events back until they pass the cursor",
    "An event caused after the stream opened did not arrive",
    change(({ subscribe }) => ({
      subscribe(stream) {
        const cursor = Number(stream.request.headers["last-event-id"]);
        subscribe({ ...stream, send: (event) => (Number(event.id) <= cursor ? undefined : stream.send(event)) });
      },
    })),
  ),
  defect(
    "conversation.seam",
    "sends the first live event twice to a client that resumed",
    "the ids of the emitted events",
    change(({ subscribe, published }) => ({
      subscribe(stream) {
        subscribe(stream);
        const off = published.on((event) => {
          off();
          if (stream.request.headers["last-event-id"]) stream.send(event);
        });
      },
    })),
  ),
  defect("conversation.overlap", "gives messages that overlap one turn", "the turn of each message that overlapped", {
    "conversation.emit"(emit) {
      let unanswered: string | undefined;
      return (event) => {
        if (event.kind === "result") unanswered = undefined;
        if (event.kind !== "turn" || event.turn.role !== "user") return emit(event);
        unanswered ??= event.turn.id;
        emit({ ...event, turn: { ...event.turn, id: unanswered } });
      };
    },
  }),
  defect("conversation.stalled-reader", "waits for its slowest client", "POST /conversation/messages got no reply", {
    "streams.isStalled": () => () => false,
    prepare({ server, router: { routes } }) {
      const [replies, take] = [new Set<ServerResponse>(), routes["POST /conversation/messages"]];
      server.http.on("request", (req, res) => req.url?.startsWith("/conversation/events") && replies.add(res));
      routes["POST /conversation/messages"] = async (...message) => {
        await pause(100);
        return [...replies].some((res) => res.writableNeedDrain) ? never() : take?.(...message);
      };
    },
  }),
  defect(
    "conversation.history-equals-stream",
    "changes its earlier replies later on",
    "the history of what the stream carried",
    change(({ history }) => {
      let reads = 0;
      return {
        history: () => (++reads > 3 ? JSON.parse(JSON.stringify(history()).replaceAll("Hi there", "")) : history()),
      };
    }),
  ),
  defect(
    "conversation.every-client",
    "sends no previews to a client that resumed",
    "A preview that another client got did not arrive",
    change(({ subscribe }) => ({
      subscribe: (stream) =>
        subscribe({
          ...stream,
          send: (event) =>
            (event.id ?? 0) < Number(stream.request.headers["last-event-id"]) ? undefined : stream.send(event),
        }),
    })),
  ),
  defect(
    "conversation.history-equals-stream",
    "keeps its history cached until a result",
    "the history of what the stream carried",
    change(({ history }) => {
      let cached: StreamEvent[] | undefined;
      return {
        history() {
          if (!cached || history().at(-1)?.kind === "result") cached = history();
          return cached;
        },
      };
    }),
  ),
  defect(
    "conversation.preview-not-replayed",
    "replays the preview of an unfinished reply",
    "A preview was replayed to a later client",
    keepPreviews((previews, { after }) => ({
      after: (cursor) => [...after(cursor), ...(after().at(-1)?.name === "result" ? [] : previews.slice(-1))],
    })),
  ),
];
