// Runs the whole suite again and again on a machine as loaded as a CI runner. Any finding is a flake.
import { availableParallelism } from "node:os";
import { execa, execaNode } from "execa";
import pLimit from "p-limit";
import { shellCommand } from "../harness/text/words.ts";
import type { Report } from "../specs/report.ts";
import { CLI, inEmptyProject } from "./project.ts";

const SPINNERS_PER_CORE = 5;
const HEARTBEAT = ["--heartbeat", "200"];
const [runs = 50, atOnce = 1] = process.argv.slice(2).map(Number);

/** Whether the run had a finding, or could not judge a check that needs no `--slow`. */
async function flakes(run: number, cwd: string): Promise<boolean> {
  const start = shellCommand([process.execPath, CLI, "mock", "--cwd", ".", ...HEARTBEAT]);
  const args = ["--start", start, "--cwd", cwd, ...HEARTBEAT, "--strict", "--json", "-"];
  const { exitCode, stdout, stderr } = await execaNode(CLI, args, { reject: false });
  const judged = ({ checks }: Report) =>
    checks.every(({ status, message }) => status === "pass" || message === "It needs --slow.");
  const isClean = exitCode === 0 && judged(JSON.parse(stdout));
  console.log(`Run ${run}: ${isClean ? "no finding" : `\n${stderr.replace(/^pass .*\n/gm, "")}`}`);
  return !isClean;
}

const spinners = Array.from({ length: SPINNERS_PER_CORE * availableParallelism() }, () =>
  execa(process.execPath, ["-e", "for (;;);"], { reject: false }),
);
const numbers = Array.from({ length: runs }, (_, index) => index + 1);
const results = await pLimit(atOnce).map(numbers, (run) => inEmptyProject(({ folder }) => flakes(run, folder)));
const flaked = results.filter(Boolean).length;
for (const spinner of spinners) spinner.kill();

console.log(`${flaked} of ${runs} runs flaked, beside ${spinners.length} spinning processes`);
process.exitCode = flaked === 0 ? 0 : 1;
