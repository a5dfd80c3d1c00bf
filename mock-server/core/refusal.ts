import { ERROR_STATUS, type ErrorCode } from "../../specs/protocol/constants.ts";

/** A failure to answer with. Whichever part or tool throws it, it becomes the reply. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: string;
  readonly status: number;

  /** The status is by default the one that the protocol gives the code. */
  constructor(code: ErrorCode | (string & {}), message: string, status?: number) {
    super(message);
    this.code = code;
    this.status = status ?? (Object.hasOwn(ERROR_STATUS, code) ? ERROR_STATUS[code as ErrorCode] : 500);
  }
}

export const malformedPath = () => new Refusal("bad_request", "The path is malformed");

export function isRefusal(error: unknown, code: ErrorCode): error is Refusal {
  return error instanceof Refusal && error.code === code;
}
