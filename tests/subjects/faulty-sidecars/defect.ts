import type { VariantOptions } from "../variant/start.ts";

/** What makes one sidecar faulty. */
export interface Defect {
  /** The id of the check that must catch it. */
  breaks: string;
  /** What it does wrong. */
  does: string;
  options: VariantOptions;
}

export function defect(
  breaks: string,
  does: string,
  parts: VariantOptions["parts"],
  options: VariantOptions = {},
): Defect {
  return { breaks, does, options: { ...options, parts } };
}
