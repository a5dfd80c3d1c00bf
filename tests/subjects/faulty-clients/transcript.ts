import {
  type AdapterEmit,
  applyEvent,
  applyEvents,
  emptyViewState,
  type StreamEvent,
  type ViewState,
} from "../../../specs/conversation/index.ts";
import { dataOf, type Follower, PlainClient } from "../plain-client/client.ts";
import { type Frame, Parser } from "../plain-client/parser.ts";
import { later } from "../world.ts";
import { defect, parsingWith } from "./defect.ts";

export const TRANSCRIPT_DEFECTS = [
  defect(
    "transcript.fold",
    "appends every turn",
    /view.turns\[\d+\].* after new versions/,
    class extends PlainClient {
      override fold(view: ViewState, emit: AdapterEmit): ViewState {
        return emit.kind === "turn" ? { ...view, turns: [...view.turns, emit.turn] } : super.fold(view, emit);
      }
    },
  ),
  defect(
    "transcript.fold",
    "puts a late turn last",
    /view.turns\[\d+\].id .* after late turns/,
    class extends PlainClient {
      override fold(view: ViewState, emit: AdapterEmit): ViewState {
        const next = super.fold(view, emit);
        return emit.kind === "turn" && next.turns.length > view.turns.length
          ? { ...view, turns: [...view.turns, emit.turn] }
          : next;
      }
    },
  ),
  defect(
    "transcript.previews",
    "keeps a preview as a turn",
    /after previews/,
    class extends PlainClient {
      override fold(view: ViewState, emit: AdapterEmit): ViewState {
        if (emit.kind !== "preview") return super.fold(view, emit);
        return super.fold(view, {
          kind: "turn",
          turn: { id: emit.preview.messageId, role: "assistant", origin: { kind: "replay" }, parts: [] },
        });
      }
    },
  ),
  defect(
    "transcript.previews",
    "counts a preview as an event",
    /after previews whose turn came during a break/,
    class extends PlainClient {
      override receive(frame: Frame, follower: Follower) {
        super.receive({ ...frame, id: String(Number(follower.lastId ?? 0) + 1) }, follower);
      }
    },
  ),
  defect(
    "transcript.breaks",
    "lets the history replace what the stream brought",
    /after events during a read of the history/,
    class extends PlainClient {
      override async followConversation(onView: (view: ViewState) => void) {
        let view = emptyViewState();
        const show = (next: ViewState) => {
          view = next;
          onView(view);
        };
        this.ask("/conversation").then(
          (stored) => show(applyEvents(stored as unknown as StreamEvent[])),
          () => {},
        );
        await this.follow({
          path: "/conversation/events",
          onFrame: (frame) => show(applyEvent(view, dataOf(frame) as AdapterEmit)),
        });
      }
    },
  ),
  defect(
    "transcript.breaks",
    "starts a new view on each stream, and resumes",
    /after the stream ended/,
    class extends PlainClient {
      override async followConversation(onView: (view: ViewState) => void) {
        let view = emptyViewState();
        const show = (next: ViewState) => {
          view = next;
          onView(view);
        };
        await this.follow({
          path: "/conversation/events",
          onOpen: () => show(emptyViewState()),
          onFrame: (frame) => show(applyEvent(view, dataOf(frame) as AdapterEmit)),
        });
      }
    },
  ),
  defect(
    "transcript.busy",
    "waits for a pause before it gives the view",
    /while events keep coming/,
    class extends PlainClient {
      private callOff = () => {};
      override followConversation(onView: (view: ViewState) => void) {
        return super.followConversation((view) => {
          this.callOff();
          this.callOff = later(100, () => onView(view));
        });
      }
    },
  ),
  defect(
    "transcript.fold",
    "decodes each chunk of the conversation by itself",
    /after an event that was cut inside a character/,
    parsingWith(
      class extends Parser {
        override decode = (chunk: Buffer) => chunk.toString();
      },
    ),
  ),
];
