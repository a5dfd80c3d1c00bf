import { readFileSync } from "node:fs";

export type Table = [head: string[], rows: string[][]];

export const code = (text: string) => `\`${text}\``;

/** The page with each table between its `<!-- table NAME -->` and `<!-- end -->` made anew. The prose is kept. */
export function pageWith(path: string, tables: Record<string, Table>): [path: string, text: string] {
  let text = readFileSync(path, "utf8");
  for (const [name, [head, rows]] of Object.entries(tables)) {
    const place = new RegExp(`(?<=<!-- table ${name} -->\n).*?(?=<!-- end -->)`, "s");
    if (!place.test(text)) throw new Error(`${path} has no place for the table ${name}`);
    const lines = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`);
    text = text.replace(place, () => lines.join(""));
  }
  return [path, text];
}
