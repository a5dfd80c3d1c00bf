import { isRecord } from "./format.ts";

/** pi's tools report a mistake in a call that succeeds, as `details.error`. */
export const errorIn = (result: unknown): unknown =>
  isRecord(result) && isRecord(result.details) ? result.details.error : undefined;
