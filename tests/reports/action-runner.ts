import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { ROOT, scratchFolder } from "../support/cli.ts";

export const ACTION = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));

/** Runs the steps of action.yml as GitHub does, up to the first that fails. */
export async function runAction(inputs, { checkout = ROOT, cwd = scratchFolder(), env = {} } = {}) {
  const undeclared = Object.keys(inputs).filter((name) => !(name in ACTION.inputs));
  if (undeclared.length > 0) throw new Error(`action.yml has no input ${undeclared}`);
  const fill = (text) =>
    text.replace(/\$\{\{ inputs\.(\S+) \}\}/g, (_, name) => inputs[name] ?? ACTION.inputs[name].default ?? "");

  const temporary = scratchFolder();
  const files = { GITHUB_OUTPUT: join(temporary, "output"), GITHUB_STEP_SUMMARY: join(temporary, "summary") };
  for (const file of Object.values(files)) writeFileSync(file, "");
  let last;
  for (const step of ACTION.runs.steps) {
    const stepEnv = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, fill(value)]));
    last = await execa("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], {
      reject: false,
      cwd: join(cwd, fill(step["working-directory"] ?? ".")),
      env: { ...env, ...files, ...stepEnv, GITHUB_ACTIONS: "true", GITHUB_ACTION_PATH: checkout },
    });
    if (last.failed) break;
  }
  const [output, summary] = Object.values(files).map((file) => readFileSync(file, "utf8"));
  return { exitCode: last.exitCode, stdout: last.stdout, output, summary };
}
