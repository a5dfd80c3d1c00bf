import toolListSchema from "../../../specs/schemas/tool-list.json" with { type: "json" };
import { validatorFor } from "../../../specs/validator.ts";
import { NotRun, show } from "../../runner/outcomes.ts";
import { expectOk, expectShape, expectThat } from "../steps/expect.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { invalidityOf, unusabilityOf } from "../steps/tool-schemas.ts";
import { fieldsOf } from "../wire/json.ts";
import type { Check } from "./check.ts";

const validateToolList = validatorFor(toolListSchema);

async function listedTools(s: Sidecar): Promise<Record<string, unknown>[]> {
  const tools = expectOk(await s.get("/tools"));
  if (!Array.isArray(tools)) throw new NotRun("It needs GET /tools to give an array: see tools.shape.");
  return tools.map(fieldsOf);
}

async function expectOfParameters(s: Sidecar, problemOf: (schema: unknown) => string | undefined): Promise<void> {
  for (const { name, parameters } of await listedTools(s)) {
    const problem = problemOf(parameters);
    expectThat(!problem, `The parameters of ${show(name)}: ${problem}.`, { actual: show(parameters), shown: [] });
  }
}

export const TOOL_CHECKS: Check[] = [
  {
    id: "tools.shape",
    async run(s) {
      expectShape("the result of GET /tools", expectOk(await s.get("/tools")), validateToolList);
    },
  },
  {
    id: "tools.unique-names",
    async run(s) {
      const seen = new Set<unknown>();
      for (const { name } of await listedTools(s)) {
        expectThat(name === undefined || !seen.has(name), `The tool ${show(name)} is listed more than once.`);
        seen.add(name);
      }
    },
  },
  { id: "tools.parameters-valid", run: (s) => expectOfParameters(s, invalidityOf) },
  { id: "tools.parameters-usable", run: (s) => expectOfParameters(s, unusabilityOf) },
];
