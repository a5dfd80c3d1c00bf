import type { ServerResponse } from "node:http";
import { ERROR_STATUS, type ErrorCode } from "../../../specs/protocol/constants.ts";
import { show } from "../../runner/outcomes.ts";
import type { Time } from "../../runner/time.ts";

export interface Reply {
  /** What the sidecar does, as the timeline says it. */
  told: string;
  send(response: ServerResponse, time: Time): unknown;
}

/** A reply whose bytes are known, so that it can also be sent in part. */
export interface WholeReply extends Reply {
  status: number;
  bytes: Buffer;
}

const JSON_TYPE = "application/json";

export function body(status: number, type: string, text: string, told = `${status} ${show(text)}`): WholeReply {
  const bytes = Buffer.from(text);
  return {
    status,
    bytes,
    told: `answers ${told}`,
    send: (response) => response.writeHead(status, { "content-type": type, "content-length": bytes.length }).end(bytes),
  };
}

export function json(status: number, value: unknown): WholeReply {
  const text = JSON.stringify(value);
  return body(status, JSON_TYPE, text, `${status} ${text}`);
}

export function success(result: unknown, gist = show(result)): WholeReply {
  return body(200, JSON_TYPE, JSON.stringify({ ok: true, result }), `200 ${gist}`);
}

export function refusal(code: ErrorCode): WholeReply {
  const status = ERROR_STATUS[code];
  return body(
    status,
    JSON_TYPE,
    JSON.stringify({ ok: false, error: "As the story has it.", code }),
    `${status} ${code}`,
  );
}

/** What a proxy in between would say. */
export function htmlPage(status: number): WholeReply {
  return body(status, "text/html", "<html><body>No sidecar here</body></html>", `${status} with a page of HTML`);
}

export function redirect(status: number, location: string): Reply {
  return {
    told: `answers ${status}, to ${location}`,
    send: (response) => response.writeHead(status, { location, "content-length": 0 }).end(),
  };
}

export const RESET: Reply = { told: "resets the connection", send: ({ socket }) => socket?.resetAndDestroy() };

export const HANG_UP: Reply = { told: "closes the connection", send: ({ socket }) => socket?.destroySoon() };

export function halfOf({ status, bytes }: WholeReply): Reply {
  return {
    told: "closes the connection in the middle of its reply",
    send(response, time) {
      response.writeHead(status, { "content-type": JSON_TYPE, "content-length": bytes.length });
      response.write(bytes.subarray(0, bytes.length >> 1), () => HANG_UP.send(response, time));
    },
  };
}

/** In chunked encoding, cut inside its first few characters of more than one byte. */
export function inPieces({ status, bytes, told }: WholeReply): Reply {
  const cuts = [...bytes.keys()].filter((at) => bytes.readUInt8(at) >> 6 === 0b10).slice(0, 6);
  return {
    told: `${told}, in chunks that split characters`,
    async send(response, time) {
      response.writeHead(status, { "content-type": `${JSON_TYPE}; charset=utf-8` });
      for (const [index, cut] of cuts.entries()) {
        response.write(bytes.subarray(cuts[index - 1] ?? 0, cut));
        await time.pause(10);
      }
      response.end(bytes.subarray(cuts.at(-1)));
    },
  };
}
