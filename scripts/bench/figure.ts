/** One measurement beside its baseline from the same run. */
export interface Figure {
  what: string;
  ours: number;
  baseline: number;
  unit: string;
  baselineName: string;
  target: string;
  met: boolean;
}
