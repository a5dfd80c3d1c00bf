import type { Law } from "../law.ts";
import { batchLaws } from "./batch.ts";
import { liveLaws } from "./live.ts";
import { modelLaws } from "./model.ts";
import { previewLaws } from "./preview.ts";
import { purityLaws } from "./purity.ts";
import { separationLaws } from "./separation.ts";
import { seqLaws } from "./seq.ts";
import { upsertLaws } from "./upsert.ts";
import { viewLaws } from "./view.ts";

export const LAWS: readonly Law[] = [
  viewLaws,
  seqLaws,
  upsertLaws,
  separationLaws,
  purityLaws,
  modelLaws,
  batchLaws,
  previewLaws,
  liveLaws,
].flat();

export function lawWithId(id: string): Law {
  const law = LAWS.find((law) => law.id === id);
  if (!law) throw new Error(`no law has the id ${id}`);
  return law;
}
