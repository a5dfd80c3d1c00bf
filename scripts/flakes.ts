// Runs the suite again and again on one mock while every core is busy. Any finding is a flake.
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { execaNode } from "execa";
import type { Report } from "../specs/report.ts";
import { CLI, withRunningMock } from "./bench/running-mock.ts";

const runs = Number(process.argv[2] ?? 100);
const heartbeat = ["--heartbeat", "200"];
const spinners = Array.from({ length: availableParallelism() }, () => new Worker("for (;;);", { eval: true }));
let flaky = 0;

await withRunningMock(heartbeat, async (folder) => {
  for (let run = 1; run <= runs; run++) {
    const args = [folder, ...heartbeat, "--strict", "--skip", "lifecycle", "--json", "-"];
    const { exitCode, stdout, stderr } = await execaNode(CLI, args, { reject: false });
    const unpassed =
      exitCode === 2 ? [] : (JSON.parse(stdout) as Report).checks.filter(({ status }) => status !== "pass");
    if (exitCode === 0 && unpassed.length === 0) continue;
    flaky++;
    console.log(`Run ${run}:\n${stderr.replace(/^pass .*\n/gm, "")}`);
  }
}).finally(() => Promise.all(spinners.map((spinner) => spinner.terminate())));

console.log(`${flaky} of ${runs} runs flaked, with ${spinners.length} cores busy`);
process.exitCode = flaky === 0 ? 0 : 1;
