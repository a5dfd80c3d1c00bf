import { eachInTurn, HeldUp, show } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { expectOk, expectThat } from "../steps/expect.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { invalidityOf, unusabilityOf } from "../steps/tool-schemas.ts";
import { type Check, check } from "./check.ts";
import { shapeCheck } from "./envelope.ts";

async function listedTools(s: Sidecar): Promise<Record<string, unknown>[]> {
  const tools = expectOk(await s.get("/tools"));
  if (!Array.isArray(tools)) throw new HeldUp("tools.shape", "GET /tools gives no array.");
  return tools.map(fieldsOf);
}

async function expectOfParameters(s: Sidecar, problemOf: (schema: unknown) => string | undefined): Promise<void> {
  await eachInTurn(await listedTools(s), async ({ name, parameters }) => {
    const problem = problemOf(parameters);
    const evidence = { actual: show(parameters), shown: [], scope: `the tool ${show(name)}` };
    expectThat(!problem, `The parameters of ${show(name)}: ${problem}.`, evidence);
  });
}

export const TOOL_CHECKS: Check[] = [
  shapeCheck("tools.shape", "/tools", "tool-list"),
  check("tools.unique-names", async (s) => {
    const seen = new Set<unknown>();
    for (const { name } of await listedTools(s)) {
      expectThat(name === undefined || !seen.has(name), `The tool ${show(name)} is listed more than once.`);
      seen.add(name);
    }
  }),
  check("tools.parameters-valid", (s) => expectOfParameters(s, invalidityOf)),
  check("tools.parameters-usable", (s) => expectOfParameters(s, unusabilityOf)),
];
