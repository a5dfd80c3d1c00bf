// Runs the whole suite again and again on a machine as loaded as a CI runner. Any finding is a flake.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { execa, execaNode } from "execa";
import pLimit from "p-limit";
import { shellCommand } from "../harness/text/words.ts";
import type { Report } from "../specs/report.ts";
import { CLI } from "./bench/measure.ts";

const SPINNERS_PER_CORE = 5;
const HEARTBEAT = ["--heartbeat", "200"];
const [runs = 50, atOnce = 1] = process.argv.slice(2).map(Number);

/** Its output, if the run had a finding or could not judge a check that needs no `--slow`. */
async function flakeIn(cwd: string): Promise<string | undefined> {
  const start = shellCommand([process.execPath, CLI, "mock", "--cwd", ".", ...HEARTBEAT]);
  const args = ["--start", start, "--cwd", cwd, ...HEARTBEAT, "--strict", "--json", "-"];
  const { exitCode, stdout, stderr } = await execaNode(CLI, args, { reject: false });
  const judged = ({ checks }: Report) =>
    checks.every(({ status, message }) => status === "pass" || message === "It needs --slow.");
  return exitCode === 0 && judged(JSON.parse(stdout)) ? undefined : stderr.replace(/^pass .*\n/gm, "");
}

async function flakes(run: number): Promise<boolean> {
  const cwd = mkdtempSync(join(tmpdir(), "ucl-flakes-"));
  const output = await flakeIn(cwd).finally(() => rmSync(cwd, { recursive: true }));
  console.log(`Run ${run}: ${output === undefined ? "no finding" : `\n${output}`}`);
  return output !== undefined;
}

const spinners = Array.from({ length: SPINNERS_PER_CORE * availableParallelism() }, () =>
  execa(process.execPath, ["-e", "for (;;);"], { reject: false }),
);
const numbers = Array.from({ length: runs }, (_, index) => index + 1);
const flaked = (await pLimit(atOnce).map(numbers, flakes)).filter(Boolean).length;
for (const spinner of spinners) spinner.kill();

console.log(`${flaked} of ${runs} runs flaked, beside ${spinners.length} spinning processes`);
process.exitCode = flaked === 0 ? 0 : 1;
