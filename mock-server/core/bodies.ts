import { MAX_BODY_BYTES } from "../../specs/protocol/constants.ts";
import type { Request } from "./exchange.ts";
import { isObject, type JsonObject } from "./json.ts";
import { Refusal } from "./refusal.ts";

export type Bodies = ReturnType<typeof createBodies>;

export function textOf(chunks: Uint8Array[], options?: TextDecoderOptions): string {
  const decoder = new TextDecoder("utf-8", options);
  return chunks.map((chunk) => decoder.decode(chunk, { stream: true })).join("") + decoder.decode();
}

function orInvalid<T>(read: () => T, message: string): T {
  try {
    return read();
  } catch {
    throw new Refusal("invalid_body", message);
  }
}

export function createBodies() {
  const bodies = {
    maxBytes: MAX_BODY_BYTES,
    async collect(request: Request): Promise<Uint8Array[]> {
      const chunks = await request.read(bodies.maxBytes).catch(() => {
        throw new Refusal("invalid_body", "The body was cut short");
      });
      if (chunks.reduce((size, { length }) => size + length, 0) <= bodies.maxBytes) return chunks;
      throw new Refusal("body_too_large", `The body is over ${bodies.maxBytes} bytes`);
    },
    decode: (chunks: Uint8Array[]) => orInvalid(() => textOf(chunks, { fatal: true }), "The body is not UTF-8"),
    parse(text: string): JsonObject {
      const body: unknown = text === "" ? {} : orInvalid(() => JSON.parse(text), "The body is not JSON");
      if (!isObject(body)) throw new Refusal("invalid_body", "The body is not a JSON object");
      return body;
    },
    read: async (request: Request): Promise<JsonObject> => bodies.parse(bodies.decode(await bodies.collect(request))),
  };
  return bodies;
}
