/** What a user of the package might write, by file name. */
export const SAMPLES = {
  "scenario.ts": `
    import { defineScenario } from "ucl-conformance/mock";
    export default defineScenario({ tools: { greet: { description: "Greets", handler: (args) => "Hello, " + args.name } } });`,
  "reducer.ts": `
    import { applyEvent as ours, type StreamEvent, type ViewState } from "ucl-conformance/conversation";
    export const applyEvent = (state: ViewState, event: StreamEvent): ViewState => ours(state, event);`,
  "entry.test.ts": `
    import { type Mock, startMock } from "ucl-conformance/mock";
    import { testReducer, testSidecar } from "ucl-conformance/vitest";
    import { afterAll, beforeAll } from "vitest";
    import * as reducer from "./reducer.js";
    let mock: Mock;
    beforeAll(async () => { mock = await startMock({ scenario: "busy" }); });
    afterAll(() => mock.close());
    testSidecar({ target: () => mock.url, only: ["core"] });
    testReducer(reducer);`,
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      strict: true,
      noEmit: true,
      module: "nodenext",
      target: "es2023",
      types: ["node"],
      resolveJsonModule: true,
    },
  }),
};

/** Imports every entry of the package, for the type checker and for Node. */
export function importsOf(entries: string[]): string {
  const modules = entries
    .filter((entry) => !entry.endsWith(".json"))
    .map((entry) => `ucl-conformance${entry.slice(1)}`);
  const schema =
    'import schema from "ucl-conformance/schemas/health.json" with { type: "json" };\nexport const { title } = schema;';
  return [...modules.map((module, index) => `export * as entry${index} from "${module}";`), schema].join("\n");
}
