// Runs the whole suite on every faulty sidecar, and on a sidecar for each freedom. A fault must give one or two findings,
// and the command under each must show it again. Arguments choose defects by how "ID: what it does" begins, or are "freedoms".

import { resolve } from "node:path";
import { execa } from "execa";
import pLimit from "p-limit";
import { CHECKS } from "../harness/sidecar/checks/index.ts";
import { checkSidecar } from "../harness/sidecar/index.ts";
import { shellCommand } from "../harness/text/words.ts";
import type { CheckResult, Report } from "../specs/report.ts";
import type { Defect } from "../tests/subjects/faulty-sidecars/defect.ts";
import { DEFECTS } from "../tests/subjects/faulty-sidecars/index.ts";
import { FREEDOMS } from "../tests/subjects/permitted-sidecars/index.ts";
import { HEARTBEAT_MS, startVariant, type VariantOptions } from "../tests/subjects/variant/start.ts";
import { CLI, inEmptyProject } from "./project.ts";

const SERVE = resolve("dist/tests/subjects/faulty-sidecars/serve.js");
const RUN = { heartbeatMs: HEARTBEAT_MS, seed: 1 };
const isFinding = ({ status }: CheckResult) => status === "fail" || status === "warn";

async function showsAgain({ id, repeat }: CheckResult): Promise<boolean> {
  const { stdout } = await execa(`${repeat} --json -`, { shell: true, reject: false });
  return (JSON.parse(stdout) as Report).checks.some((check) => check.id === id && isFinding(check));
}

async function isCaught(defect: Defect, cwd: string): Promise<boolean> {
  const { breaks, does } = defect;
  const { phase, needs = [] } = CHECKS.find(({ id }) => id === breaks) ?? {};
  const start = shellCommand([process.execPath, SERVE, String(DEFECTS.indexOf(defect))]);
  const run = { ...RUN, start, cwd, skip: phase === "lifecycle" ? [] : ["lifecycle"], slow: needs.includes("slow") };
  const { checks, durationMs } = await checkSidecar({ ...run, command: [process.execPath, CLI], timeoutMs: 2500 });
  const found = checks.filter((check) => isFinding(check) && !check.sameCauseAs);
  const lost = [];
  for (const finding of found) if (!(await showsAgain(finding))) lost.push(`${finding.id} DOES NOT REPEAT`);
  const faults = [...(found.length === 0 ? ["MISSED"] : []), ...(found.length > 2 ? ["TOO MANY"] : []), ...lost];
  const ids = found.map(({ id }) => id).join(" ");
  console.log(`${faults.join(", ") || "caught"} ${breaks}: ${does} (${Math.round(durationMs / 1000)} s; ${ids})`);
  return faults.length === 0;
}

async function isAllowed([does, options]: [string, VariantOptions], cwd: string): Promise<boolean> {
  const sidecar = await startVariant({ ...options, cwd });
  const { checks } = await checkSidecar({ ...RUN, target: cwd }).finally(sidecar.close);
  const found = checks.filter(isFinding).map(({ id, message }) => `\n  ${id}: ${message}`);
  console.log(`${found[0] ? "BLAMED" : "allowed"}: ${does}${found.join("")}`);
  return found.length === 0;
}

const prefixes = process.argv.slice(2);
const isChosen = (name: string) => !prefixes[0] || prefixes.some((prefix) => name.startsWith(prefix));
const freedoms = isChosen("freedoms") ? FREEDOMS.flatMap(Object.entries<VariantOptions>) : [];
const defects = DEFECTS.filter(({ breaks, does }) => isChosen(`${breaks}: ${does}`));
const limit = pLimit(3);
const right = [
  ...(await limit.map(defects, (defect) => inEmptyProject(({ folder }) => isCaught(defect, folder)))),
  ...(await limit.map(freedoms, (freedom) => inEmptyProject(({ folder }) => isAllowed(freedom, folder)))),
];

console.log(`${right.filter(Boolean).length} of ${right.length} sidecars were judged rightly`);
process.exitCode = right.every(Boolean) ? 0 : 1;
