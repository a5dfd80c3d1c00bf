import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { plainTurn } from "../../harness/reducer/plain.ts";
import type { StreamEvent, Turn } from "../../specs/conversation/index.ts";
import type { Figure } from "./figure.ts";
import { CLI } from "./running-mock.ts";

const REDUCER = "dist/specs/conversation/index.js";
const MEGABYTE = 1e6;
const PRINT_PEAK_MEMORY = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

function logsOf(size: number): Record<string, StreamEvent[]> {
  const inOrder = Array.from({ length: size }, (_, seq) => plainTurn(`turn-${seq}`, seq));
  const draws = fc.sample(fc.nat(), { seed: 1, numRuns: size, unbiased: true });
  const shuffled = inOrder.toSorted((a, b) => Number(draws[a.seq ?? 0]) - Number(draws[b.seq ?? 0]));
  const events = (turns: Turn[]) => turns.map((turn): StreamEvent => ({ kind: "turn", turn }));
  const revised = shuffled.map((turn, seq) => ({ ...turn, seq }));
  return { "in order": events(inOrder), shuffled: events(shuffled), upserted: events([...inOrder, ...revised]) };
}

async function bestOf(tries: number, run: () => unknown): Promise<number> {
  let best = Infinity;
  for (let attempt = 0; attempt < tries; attempt++) {
    const started = performance.now();
    await run();
    best = Math.min(best, performance.now() - started);
  }
  return best;
}

async function foldFigures(): Promise<Figure[]> {
  const built: typeof import("../../specs/conversation/index.ts") = await import(`../../${REDUCER}`);
  const { applyEvent, applyEvents, emptyViewState } = built;
  const [medium, large] = [logsOf(50_000), logsOf(500_000)];
  const figures: Figure[] = [];
  for (const [order, log] of Object.entries(logsOf(20_000))) {
    const ours = await bestOf(9, () => applyEvents(log));
    // It scans and copies the list for each event, as the contract's reducer does.
    const baseline = await bestOf(1, () => log.reduce(applyEvent, emptyViewState()));
    const small = await bestOf(5, () => applyEvents(medium[order] ?? []));
    const big = await bestOf(3, () => applyEvents(large[order] ?? []));
    figures.push(
      {
        what: `applyEvents, 20,000 turns, ${order}`,
        ours,
        baseline,
        unit: "ms",
        baselineName: "one event at a time",
        target: "100 times as fast",
        met: baseline >= 100 * ours,
      },
      {
        what: `applyEvents, 500,000 turns, ${order}`,
        ours: big,
        baseline: small,
        unit: "ms",
        baselineName: "50,000 turns",
        target: "near linear: at most 30 times as long, where quadratic is 100",
        met: big <= 30 * small,
      },
    );
  }
  return figures;
}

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
  for (let size = 0; size < megabytes * MEGABYTE; size += lines.length) appendFileSync(path, lines);
}

async function validateFigures(folder: string): Promise<Figure[]> {
  async function validate(megabytes: number) {
    const path = join(folder, `${megabytes}.jsonl`);
    writeCapture(path, megabytes);
    const { durationMs, stderr } = await execa(process.execPath, [
      "--import",
      PRINT_PEAK_MEMORY,
      CLI,
      "validate",
      path,
    ]);
    return { path, ms: durationMs, megabytes: Number(stderr) / 1024 };
  }
  const [usual, fourfold] = [await validate(100), await validate(400)];
  const parseLines = "readline.createInterface({ input: fs.createReadStream(process.argv[1]) }).on('line', JSON.parse)";
  const parsing = await execa(process.execPath, ["-e", parseLines, usual.path]);
  return [
    {
      what: "validate, 100 MB of JSON Lines",
      ours: usual.ms,
      baseline: parsing.durationMs,
      unit: "ms",
      baselineName: "readline and JSON.parse",
      target: "under 10 s",
      met: usual.ms < 10_000,
    },
    {
      what: "validate, peak memory on 400 MB",
      ours: fourfold.megabytes,
      baseline: usual.megabytes,
      unit: "MB",
      baselineName: "100 MB with the same state",
      target: "flat: at most 1.25 times as much",
      met: fourfold.megabytes <= 1.25 * usual.megabytes,
    },
  ];
}

export async function conversationFigures(): Promise<Figure[]> {
  const folder = mkdtempSync(join(tmpdir(), "ucl-bench-"));
  try {
    return [...(await validateFigures(folder)), ...(await foldFigures())];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
