// Compiles our validators during the build. Compiling them costs a run hundreds of milliseconds, and needs Ajv and eval.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import type { Plugin } from "vite";
import { withBranchesChosen } from "../specs/schema-unions.ts";
import { AJV_OPTIONS } from "../specs/validator.ts";

const JSON_IMPORT = /^import (\w+) from "([^"]+\.json)"/gm;
const VALIDATOR = /^\0validator:(.*)\.js$/;

/** Replaces each `validatorFor(schema)`, where `schema` is an imported JSON file, with its compiled validator. */
export const precompiledValidators: Plugin = {
  name: "precompiled-validators",
  enforce: "pre",
  resolveId: { filter: { id: VALIDATOR }, handler: (id) => id },
  load: { filter: { id: VALIDATOR }, handler: (id) => validatorModule(id.replace(VALIDATOR, "$1")) },
  transform: {
    filter: { id: /\.ts$/, code: "validatorFor(" },
    async handler(source, id) {
      let code = source;
      for (const [, name, specifier = ""] of source.matchAll(JSON_IMPORT)) {
        if (!code.includes(`validatorFor(${name})`)) continue;
        const module = JSON.stringify(`\0validator:${(await this.resolve(specifier, id))?.id}.js`);
        code = `${code.replaceAll(`validatorFor(${name})`, `${name}_compiled`)}import ${name}_compiled from ${module};\n`;
      }
      // The module that compiles, and Ajv with it, is then left out wherever no call remains.
      return { code, moduleSideEffects: id.endsWith("specs/validator.ts") ? false : undefined };
    },
  },
};

function validatorModule(schemaPath: string): string {
  const schema = withBranchesChosen(JSON.parse(readFileSync(schemaPath, "utf8")));
  // These two options keep the code small, and so quick to load.
  const ajv = new Ajv({ ...AJV_OPTIONS, inlineRefs: false, loopRequired: 2, code: { source: true, esm: true } });
  const imports = [`import { problemsOf } from ${JSON.stringify(resolve("specs/schema-problems.ts"))};`];
  // Even as an ES module, Ajv's code gets its helpers with `require`.
  const code = standalone
    .default(ajv, ajv.compile(schema))
    .replace(/export default \w+;/, "")
    .replaceAll('require("ajv/dist/runtime/ucs2length").default', "((text) => [...text].length)")
    .replace(/require\("(.+?)"\)\.default/g, (_, helper) => {
      const name = `helper${imports.length}`;
      imports.push(`import ${name} from "${helper}.js";`);
      return `(${name}.default ?? ${name})`;
    });
  return `${imports.join("\n")}\n${code}\nexport default (value) => problemsOf(validate, value);`;
}
