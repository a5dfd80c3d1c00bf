import { PlainClient } from "../plain-client/client.ts";
import type { Frame, Parser } from "../plain-client/parser.ts";

export interface Defect {
  /** The requirement that it breaks. */
  id: string;
  does: string;
  /** What the failure has to say. */
  reason: RegExp;
  Client: typeof PlainClient;
}

export function defect(id: string, does: string, reason: RegExp, Client: typeof PlainClient): Defect {
  return { id, does, reason, Client };
}

export function parsingWith(Faulty: typeof Parser): typeof PlainClient {
  return class extends PlainClient {
    override parser = (onFrame: (frame: Frame) => void) => new Faulty(onFrame);
  };
}

/** A client that stops following after an end for which this is true. */
export function givingUpOn(isFinal: (code: string | undefined) => boolean): typeof PlainClient {
  return class extends PlainClient {
    override goesOn = (error: NodeJS.ErrnoException | undefined) => !isFinal(error && (error.code ?? "unknown"));
  };
}

/** A client that reads the discovery file only once. */
export class Settled extends PlainClient {
  private readonly first = super.address();
  override address = () => this.first;
}
