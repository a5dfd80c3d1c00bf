import type { Law } from "../law.ts";
import { foldLaws } from "./folds.ts";
import { previewLaws } from "./previews.ts";
import { purityLaws } from "./purity.ts";
import { seqLaws } from "./seq.ts";
import { upsertLaws } from "./upsert.ts";

export const LAWS: readonly Law[] = [...foldLaws, ...seqLaws, ...upsertLaws, ...purityLaws, ...previewLaws];

export function lawWithId(id: string): Law {
  const law = LAWS.find((law) => law.id === id);
  if (!law) throw new Error(`no law has the id ${id}`);
  return law;
}
