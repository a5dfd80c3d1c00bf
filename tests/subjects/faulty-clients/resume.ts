import type { IncomingMessage } from "node:http";
import { type Follower, PlainClient } from "../plain-client/client.ts";
import type { Frame } from "../plain-client/parser.ts";
import { defect, givingUpOn, Settled } from "./defect.ts";

export const RESUME_DEFECTS = [
  defect(
    "resume.breaks",
    "sends no Last-Event-ID",
    /\(id 1\) a second time/,
    class extends PlainClient {
      override resumeHeaders = () => ({});
    },
  ),
  defect(
    "resume.breaks",
    "forgets its cursor on a stream with no event",
    /a second time/,
    class extends PlainClient {
      override read(response: IncomingMessage, follower: Follower) {
        follower.lastId = undefined;
        return super.read(response, follower);
      }
    },
  ),
  defect(
    "resume.breaks",
    "asks for the id after its last",
    /was still missing/,
    class extends PlainClient {
      override resumeHeaders = ({ lastId }: Follower) =>
        lastId ? { "last-event-id": String(Number(lastId) + 1) } : ({} as Record<string, string>);
    },
  ),
  defect(
    "resume.ids",
    "takes id 0 for none",
    /\(id 0\) a second time/,
    class extends PlainClient {
      override resumeHeaders = (follower: Follower) => (follower.lastId === "0" ? {} : super.resumeHeaders(follower));
    },
  ),
  defect(
    "resume.ids",
    "compares ids as text",
    /never handed tool.progress \(id 10\)/,
    class extends PlainClient {
      override receive(frame: Frame, follower: Follower) {
        if ((frame.id ?? "") > (follower.lastId ?? "")) super.receive(frame, follower);
      }
    },
  ),
  defect(
    "resume.ids",
    "counts events in place of reading ids",
    /was still missing/,
    class extends PlainClient {
      override receive(frame: Frame, follower: Follower) {
        super.receive({ ...frame, id: String(Number(follower.lastId ?? 0) + 1) }, follower);
      }
    },
  ),
  defect(
    "resume.ids",
    "holds ids in 32 bits",
    /a second time/,
    class extends PlainClient {
      override receive(frame: Frame, follower: Follower) {
        super.receive({ ...frame, id: String(Number(frame.id) | 0) }, follower);
      }
    },
  ),
  defect(
    "resume.evicted",
    "drops what follows a gap in the ids",
    /never handed/,
    class extends PlainClient {
      override receive(frame: Frame, follower: Follower) {
        if (!follower.lastId || Number(frame.id) - Number(follower.lastId) < 20) super.receive(frame, follower);
      }
    },
  ),
  defect(
    "resume.restart",
    "drops ids that it has seen",
    /never handed/,
    class extends PlainClient {
      override async noticeRestart() {}
      override receive(frame: Frame, follower: Follower) {
        if (Number(frame.id) > Number(follower.lastId ?? -Infinity)) super.receive(frame, follower);
      }
    },
  ),
  defect(
    "resume.restart",
    "keeps the greatest id as its cursor",
    /a second time/,
    class extends PlainClient {
      override async noticeRestart() {}
      override receive(frame: Frame, follower: Follower) {
        super.receive(
          { ...frame, id: String(Math.max(Number(frame.id ?? 0), Number(follower.lastId ?? 0))) },
          follower,
        );
      }
    },
  ),
  defect("resume.new-address", "reads the discovery file once", /again after a restart/, Settled),
  defect(
    "resume.new-address",
    "takes a refused token for final",
    /again after a restart/,
    givingUpOn((code) => code === "unauthorized"),
  ),
];
