// Writes `saved/` with the build of a release, whose folder is the argument. Run it only when a release is made.
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { makeCalls, play } from "./playing.ts";
import { importEntry, runCli, surfaceOf } from "./surface.ts";

const root = resolve(process.argv[2]);
const cwd = fileURLToPath(new URL("saved", import.meta.url));
const save = (name, text) => writeFileSync(join(cwd, name), `${text}\n`);

save("surface.txt", (await surfaceOf(root)).join("\n"));

const mock = await (await importEntry(root, "./mock")).startMock({ scenario: join(cwd, "scenario.yaml") });
const recorder = runCli(root, ["record", mock.url, "--out", "recording.yaml"], { cwd });
for await (const line of recorder.iterable()) {
  const origin = /Point the GUI at (\S+)/.exec(line)?.[1];
  if (!origin) continue;
  await makeCalls({ origin, token: mock.token });
  // The recorder reads the state some time after a change.
  await new Promise((done) => setTimeout(done, 1500));
  recorder.kill("SIGINT");
}
await mock.close();
for (const name of ["scenario", "recording"]) {
  save(`${name}-played.json`, JSON.stringify(await play(root, join(cwd, `${name}.yaml`)), null, 2));
}

// The baseline starts with what a person wrote, and the release adds to it.
save("baseline.yml", "# Ours\nstream.schema: The old adapter writes null\nauth.bearer: { reason: Races, flaky: true }");
const flags = ["--baseline", "baseline.yml", "--update-baseline", "--json", "report.json", "--junit", "junit.xml"];
// Run by this name, it writes no path of this machine into the reports.
const link = join(mkdtempSync(join(tmpdir(), "ucl-")), "ucl-conformance");
symlinkSync(join(root, "dist/bin/ucl-conformance.js"), link);
await execa({ cwd })`${link} validate capture.jsonl ${flags} --markdown report.md --badge badge.svg`;
rmSync(dirname(link), { recursive: true });
