import type { IncomingMessage } from "node:http";
import { type Follower, PlainClient } from "../plain-client/client.ts";
import type { Frame } from "../plain-client/parser.ts";
import { pause } from "../world.ts";
import { defect, givingUpOn } from "./defect.ts";

export const RECONNECT_DEFECTS = [
  defect(
    "reconnect.ended",
    "takes the end of a stream for final",
    /again after the stream ended/,
    givingUpOn((code) => code === undefined),
  ),
  defect(
    "reconnect.ended",
    "waits 30 s",
    /again after the stream ended/,
    class extends PlainClient {
      override wait = () => pause(30_000);
    },
  ),
  defect(
    "reconnect.reset",
    "takes a broken connection for final",
    /again after the connection was/,
    givingUpOn((code) => code === "ECONNRESET"),
  ),
  defect(
    "reconnect.refused",
    "takes a refusal for final",
    /again after its first connection was refused/,
    givingUpOn((code) => code === "ECONNREFUSED"),
  ),
  defect(
    "reconnect.server-error",
    "takes a 5xx for final",
    /again after a try got a 5xx/,
    givingUpOn((code) => /^http-5/.test(code ?? "")),
  ),
  defect(
    "reconnect.persists",
    "comes back five times in all",
    /again after failed try number 5/,
    class extends PlainClient {
      private left = 5;
      override goesOn = () => this.left-- > 0;
    },
  ),
  defect(
    "reconnect.persists",
    "waits three times as long after each break",
    /again after/,
    class extends PlainClient {
      override wait = (failures = 0) => pause(failures < 4 ? 20 * 3 ** failures : 60_000);
    },
  ),
  defect(
    "reconnect.waits",
    "does not wait",
    /within 15 ms of the try before/,
    class extends PlainClient {
      override wait = () => new Promise(setImmediate);
      override async noticeRestart() {}
    },
  ),
  defect(
    "reconnect.silent",
    "trusts a silent stream",
    /again after it had fallen silent/,
    class extends PlainClient {
      override watchSilence() {}
    },
  ),
  defect(
    "reconnect.silent",
    "opens a new stream beside the silent one",
    /left the silent stream open/,
    class extends PlainClient {
      override read = (response: IncomingMessage, follower: Follower) =>
        Promise.race([super.read(response, follower), new Promise<void>((resolve) => response.on("timeout", resolve))]);
      override watchSilence = (response: IncomingMessage) => response.setTimeout(600);
    },
  ),
  defect(
    "reconnect.one-stream",
    "comes back once for server-close and once for the end",
    /holds 2 streams now, and held 1/,
    class extends PlainClient {
      override receive(frame: Frame, follower: Follower) {
        if (frame.name === "server-close") void this.follow({ ...follower });
        super.receive(frame, follower);
      }
    },
  ),
];
