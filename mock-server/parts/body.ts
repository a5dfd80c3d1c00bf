import type { Request } from "express";
import { MAX_BODY_BYTES } from "../../specs/protocol/constants.ts";
import { isObject, type JsonObject } from "../json.ts";
import { Refusal } from "../refusal.ts";
import type { Context } from "./index.ts";

export interface BodyParts {
  maxBodyBytes: number;
  /** The body in the pieces in which it arrived. Past the limit it refuses, and discards the rest. */
  readBody(req: Request): Promise<Buffer[]>;
  decodeBody(chunks: Buffer[]): string;
  parseBody(text: string): JsonObject;
  /** Reads, decodes and parses. */
  body(req: Request): Promise<JsonObject>;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

function orInvalid<T>(read: () => T, message: string): T {
  try {
    return read();
  } catch {
    throw new Refusal("invalid_body", message);
  }
}

export function bodyParts(context: Context): BodyParts {
  return {
    maxBodyBytes: MAX_BODY_BYTES,
    readBody: (req) =>
      new Promise((resolve, reject) => {
        const chunks: Buffer[] = [];
        let size = 0;
        const collect = (chunk: Buffer) => {
          chunks.push(chunk);
          size += chunk.length;
          if (size <= context.maxBodyBytes) return;
          req.off("data", collect);
          reject(new Refusal("body_too_large", `The body is over ${context.maxBodyBytes} bytes`));
        };
        req.on("data", collect);
        req.on("end", () => resolve(chunks));
        req.on("error", () => reject(new Refusal("invalid_body", "The body was cut short")));
      }),
    decodeBody: (chunks) => orInvalid(() => utf8.decode(Buffer.concat(chunks)), "The body is not UTF-8"),
    parseBody(text) {
      const body: unknown = text === "" ? {} : orInvalid(() => JSON.parse(text), "The body is not JSON");
      if (!isObject(body)) throw new Refusal("invalid_body", "The body is not a JSON object");
      return body;
    },
    body: async (req) => context.parseBody(context.decodeBody(await context.readBody(req))),
  };
}
