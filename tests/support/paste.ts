import { execa } from "execa";
import { CLI } from "./cli.ts";

const INSTALLED = 'ucl-conformance() { "$UCL_NODE" "$UCL_CLI" "$@"; }; npx() { "$@"; }';

/** Runs a command line in bash as if the package were installed. It never rejects. */
export function paste(command, { cwd, env = {} }) {
  const own = { UCL_NODE: process.execPath, UCL_CLI: CLI, NO_COLOR: "1", GITHUB_ACTIONS: "", GITHUB_STEP_SUMMARY: "" };
  return execa("bash", ["-ec", `${INSTALLED}\n${command}`], { cwd, reject: false, all: true, env: { ...own, ...env } });
}
