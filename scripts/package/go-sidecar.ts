// Builds the Go example from the installed package, and runs the installed gate on it.
import { join } from "node:path";
import { execa } from "execa";
import { fromCondaForge } from "./conda-forge.ts";

/** Gives the Go on the `PATH` if it can build the example, or else conda-forge's. */
export async function findGo(folder: string): Promise<string | undefined> {
  const env = { GOTOOLCHAIN: "local" };
  if (!(await execa({ cwd: "fixtures/go-sidecar", env, reject: false })`go list`).failed) return "go";
  const programs = await fromCondaForge("go-nocgo", folder);
  return programs && join(programs, "go");
}

export async function testGoSidecar(go: string, folder: string): Promise<void> {
  const cwd = join(folder, "node_modules/ucl-conformance/fixtures/go-sidecar");
  await execa({ cwd, env: { CGO_ENABLED: "0" } })`${go} build -buildvcs=false -o ${join(folder, "sidecar")} .`;
  const flags = ["--heartbeat", "200", "--strict", "--require", "core,invoke,lifecycle,conversation"];
  await execa({ cwd: folder })`npx --no -- ucl-conformance --start ${"./sidecar --heartbeat 200"} ${flags}`;
}
