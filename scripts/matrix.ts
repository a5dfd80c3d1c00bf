// Runs the whole suite on every faulty sidecar, or on those whose check begins with an argument. The tests run one check
// on each; this shows what else a defect trips, and under how many causes the report puts it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { checkSidecar } from "../harness/sidecar/index.ts";
import { shellCommand } from "../harness/text/words.ts";
import { SIDECAR_REQUIREMENTS } from "../specs/requirements/index.ts";
import { DEFECTS } from "../tests/subjects/faulty-sidecars/index.ts";
import { HEARTBEAT_MS } from "../tests/subjects/variant/start.ts";

const AT_ONCE = 3;
const prefixes = process.argv.slice(2);
const waiting = [...DEFECTS.entries()].filter(
  ([, { breaks }]) => !prefixes[0] || prefixes.some((prefix) => breaks.startsWith(prefix)),
);
const total = waiting.length;
let missed = 0;

async function work(): Promise<void> {
  for (let next = waiting.shift(); next; next = waiting.shift()) {
    const [index, { breaks, does }] = next;
    const cwd = mkdtempSync(join(tmpdir(), "ucl-matrix-"));
    const start = shellCommand([
      process.execPath,
      resolve("dist/tests/subjects/faulty-sidecars/serve.js"),
      String(index),
    ]);
    const needsRestarts = SIDECAR_REQUIREMENTS.some(({ id, profile }) => id === breaks && profile === "lifecycle");
    const options = {
      start,
      cwd,
      heartbeatMs: HEARTBEAT_MS,
      timeoutMs: 2000,
      seed: 1,
      skip: needsRestarts ? [] : ["lifecycle"],
    };
    const { checks, durationMs } = await checkSidecar(options).finally(() => rmSync(cwd, { recursive: true }));
    const found = checks.filter(({ status }) => status === "fail" || status === "warn");
    // A defect may bring the sidecar down, or spoil a check's set-up, before its own check has had its turn.
    const ownStatus = checks.find(({ id }) => id === breaks)?.status;
    const caught = ownStatus !== "pass" && found.length > 0;
    const others = found.filter(({ id, sameCauseAs }) => id !== breaks && !sameCauseAs).map(({ id }) => id);
    if (!caught) missed++;
    const counts = `${found.length} found in ${Math.round(durationMs / 1000)} s`;
    console.log(
      `${caught ? "caught" : "MISSED"} ${breaks}: ${does} (${counts}${others[0] ? `; also ${others.join(" ")}` : ""})`,
    );
  }
}

await Promise.all(Array.from({ length: AT_ONCE }, work));
console.log(`${total - missed} of ${total} defects caught`);
process.exitCode = missed === 0 ? 0 : 1;
