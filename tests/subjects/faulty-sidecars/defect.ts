import type { VariantOptions } from "../variant/start.ts";

/** What makes one sidecar faulty. */
export interface Defect {
  /** The id of the check that must catch it. */
  breaks: string;
  /** What it does wrong. */
  does: string;
  /** Words of the message with which it must be caught. Any other failure, such as a time-out, does not count. */
  reason: string;
  options: VariantOptions;
}

export function defect(
  breaks: string,
  does: string,
  reason: string,
  parts: VariantOptions["parts"],
  options: VariantOptions = {},
): Defect {
  return { breaks, does, reason, options: { ...options, parts } };
}
