import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { plainTurn } from "../../harness/reducer/plain.ts";
import { CLI, inEmptyProject } from "../project.ts";
import { type Figure, node, PEAK_MEMORY, peakMbOf } from "./measure.ts";

const PARSE_LINES = "readline.createInterface({ input: fs.createReadStream(process.argv[1]) }).on('line', JSON.parse)";

/** A capture in which 2,000 turns are sent again and again, so that its folded state is the same at any size. */
function writeCapture(path: string, megabytes: number): void {
  const lines = Array.from({ length: 2000 }, (_, seq) => {
    const call = { toolCallId: `c${seq}`, name: "read", caller: "model", state: "success", input: { path: "a.ts" } };
    const parts = [
      { type: "text", text: "Reading the file. ".repeat(8) },
      { type: "tool-call", call },
    ];
    return `${JSON.stringify({ kind: "turn", turn: { ...plainTurn(`t${seq}`, seq), parts }, sessionId: "s" })}\n`;
  }).join("");
  for (let size = 0; size < megabytes * 1e6; size += lines.length) appendFileSync(path, lines);
}

export function validateFigures(): Promise<Figure[]> {
  return inEmptyProject(async ({ folder }) => {
    async function validate(megabytes: number) {
      const path = join(folder, `${megabytes}.jsonl`);
      writeCapture(path, megabytes);
      const run = await node(...PEAK_MEMORY, CLI, "validate", path);
      return { path, ms: run.durationMs, peakMb: peakMbOf(run) };
    }
    const [usual, fourfold] = [await validate(100), await validate(400)];
    const parsing = await node("-e", PARSE_LINES, usual.path);
    return [
      {
        what: "validate, 100 MB of JSON Lines",
        ours: usual.ms,
        unit: "ms",
        baseline: ["readline and JSON.parse", parsing.durationMs],
        target: { most: 10_000 },
      },
      {
        what: "validate, peak memory on 400 MB",
        ours: fourfold.peakMb,
        unit: "MB",
        baseline: ["100 MB with the same state", usual.peakMb],
        target: { times: 1.25 },
      },
    ];
  });
}
