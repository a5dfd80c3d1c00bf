import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import fc from "fast-check";
import { InputData, JSONSchemaInput, quicktype } from "quicktype-core";
import { expect, test } from "vitest";
import { adapterEmit } from "../../harness/reducer/generators/index.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";

/** Does what the guide's command does, through quicktype's library, which is a far smaller install. */
async function runQuicktype(command, cwd) {
  const options = Object.fromEntries(
    ["src-lang", "lang", "top-level", "out"].map((name) => [name, { type: "string" }]),
  );
  const { values, positionals } = parseArgs({
    args: command.trim().split(" ").slice(2),
    options,
    allowPositionals: true,
  });
  const [source, inputData] = [new JSONSchemaInput(undefined), new InputData()];
  await source.addSource({ name: values["top-level"], schema: readFileSync(join(cwd, positionals[0]), "utf8") });
  inputData.addInput(source);
  const { lines } = await quicktype({ inputData, lang: values.lang });
  writeFileSync(join(cwd, values.out), lines.join("\n"));
}

const ROUND_TRIP = `
import sys
from adapter_emit import adapter_emit_to_dict
print(json.dumps([adapter_emit_to_dict(adapter_emit_from_dict(emit)) for emit in json.load(sys.stdin.buffer)]))`;

/** Python has one value for a field that is null and one that is absent. */
const withoutNulls = (text) => JSON.parse(text, (_, value) => value ?? undefined);

test("the Python types of the guide read every kind of event, and lose no field", async () => {
  const cwd = consumerProject();
  await runQuicktype(codeBlocks("docs/api.md", "sh")[0], cwd);
  const input = JSON.stringify(fc.sample(adapterEmit(), { seed: 14, numRuns: 300 }));
  const script = codeBlocks("docs/api.md", "python")[0] + ROUND_TRIP;
  const { stdout } = await execa("python3", ["-c", script], { cwd, input, lines: true });
  expect(stdout[0]).toBe("Hello");
  expect(withoutNulls(stdout[1])).toEqual(withoutNulls(input));
});
