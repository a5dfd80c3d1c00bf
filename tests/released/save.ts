// `save.ts BUILD COMMIT` fills the folder `COMMIT`, which holds a scenario and a capture, with what that build saves.
// Run it only when a release is made.
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { makeCalls, play } from "./playing.ts";
import { documentedSurfaceOf, importEntry, runCli } from "./surface.ts";

const root = resolve(process.argv[2]);
const cwd = fileURLToPath(new URL(process.argv[3], import.meta.url));
const save = (name, text) => writeFileSync(join(cwd, name), `${text}\n`);

save("surface.txt", (await documentedSurfaceOf(root)).join("\n"));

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

// Each of these has fields that the others lack.
const pi = await (await importEntry(root, "./mock")).startMock({ like: "pi" });
const failing = execa({ cwd, reject: false });
await failing`${link} ${pi.url} --only envelope.json,auth.host-header --repeat 2 --json report-sidecar.json`;
await failing`${link} client --exec ${`echo '{"can":["events"]}'`} --only sse.fields --json report-client.json`;
await failing`${link} --only no.such-check --json report-error.json`;
await pi.close();
rmSync(dirname(link), { recursive: true });
