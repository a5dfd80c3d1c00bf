import type { ErrorCode } from "../specs/protocol/constants.ts";

/** Failures that the client finds itself, where there is no envelope to name them. */
type ClientErrorCode = "no_discovery" | "unreachable" | "timeout" | "disconnected" | "invalid_reply";

/** A sidecar may send codes of its own, so any string is possible. */
export type UclErrorCode = ErrorCode | ClientErrorCode | "unknown" | (string & {});

/** Every way in which talking to a sidecar can fail. */
export class UclError extends Error {
  override readonly name = "UclError";
  readonly code: UclErrorCode;
  /** The HTTP status, when there was a reply. */
  readonly status: number | undefined;

  constructor(code: UclErrorCode, message: string, { status, ...options }: { status?: number; cause?: unknown } = {}) {
    super(message, options);
    this.code = code;
    this.status = status;
  }
}
