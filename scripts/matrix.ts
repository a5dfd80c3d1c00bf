// Runs the whole suite on every faulty sidecar, and on a sidecar for each freedom. The tests run one check on each
// defect; this shows what else it trips. Arguments choose defects by how their check's id begins, or are "freedoms".
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import pLimit from "p-limit";
import { CHECKS } from "../harness/sidecar/checks/index.ts";
import { checkSidecar } from "../harness/sidecar/index.ts";
import { shellCommand } from "../harness/text/words.ts";
import type { CheckResult } from "../specs/report.ts";
import type { Defect } from "../tests/subjects/faulty-sidecars/defect.ts";
import { DEFECTS } from "../tests/subjects/faulty-sidecars/index.ts";
import { FREEDOMS } from "../tests/subjects/permitted-sidecars/index.ts";
import { HEARTBEAT_MS, startVariant, type VariantOptions } from "../tests/subjects/variant/start.ts";

const SERVE = resolve("dist/tests/subjects/faulty-sidecars/serve.js");
const RUN = { heartbeatMs: HEARTBEAT_MS, seed: 1 };
const isFinding = ({ status }: CheckResult) => status === "fail" || status === "warn";

async function isCaught(defect: Defect, cwd: string): Promise<boolean> {
  const { breaks, does } = defect;
  const { phase, needs = [] } = CHECKS.find(({ id }) => id === breaks) ?? {};
  const start = shellCommand([process.execPath, SERVE, String(DEFECTS.indexOf(defect))]);
  const skip = phase === "lifecycle" ? [] : ["lifecycle"];
  const slow = needs.includes("slow");
  const { checks, durationMs } = await checkSidecar({ ...RUN, start, cwd, skip, slow, timeoutMs: 2000 });
  const found = checks.filter(isFinding);
  // A defect may bring the sidecar down, or spoil a check's set-up, before its own check has had its turn.
  const caught = checks.find(({ id }) => id === breaks)?.status !== "pass" && found.length > 0;
  const others = found.filter(({ id, sameCauseAs }) => id !== breaks && !sameCauseAs).map(({ id }) => id);
  const also = others[0] ? `; also ${others.join(" ")}` : "";
  console.log(`${caught ? "caught" : "MISSED"} ${breaks}: ${does} (${Math.round(durationMs / 1000)} s${also})`);
  return caught;
}

async function isAllowed(does: string, options: VariantOptions, cwd: string): Promise<boolean> {
  const sidecar = await startVariant({ ...options, cwd });
  const { checks } = await checkSidecar({ ...RUN, target: cwd }).finally(sidecar.close);
  const found = checks.filter(isFinding).map(({ id, message }) => `\n  ${id}: ${message}`);
  console.log(`${found[0] ? "BLAMED" : "allowed"}: ${does}${found.join("")}`);
  return found.length === 0;
}

const prefixes = process.argv.slice(2);
const isChosen = (name: string) => !prefixes[0] || prefixes.some((prefix) => name.startsWith(prefix));
const freedoms = isChosen("freedoms") ? FREEDOMS.flatMap(Object.entries<VariantOptions>) : [];
const cases = [
  ...DEFECTS.filter(({ breaks }) => isChosen(breaks)).map((defect) => (cwd: string) => isCaught(defect, cwd)),
  ...freedoms.map(
    ([does, options]) =>
      (cwd: string) =>
        isAllowed(does, options, cwd),
  ),
];
const right = await pLimit(3).map(cases, (judge) => {
  const cwd = mkdtempSync(join(tmpdir(), "ucl-matrix-"));
  return judge(cwd).finally(() => rmSync(cwd, { recursive: true }));
});

console.log(`${right.filter(Boolean).length} of ${cases.length} sidecars were judged rightly`);
process.exitCode = right.every(Boolean) ? 0 : 1;
