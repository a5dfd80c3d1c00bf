// Runs a scenario that is a module. Node never forgets a file that it has loaded, so the scenario's own imports are
// read here, anew for each run. Packages are left to jiti and Node.
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ModuleCache, NodeModule } from "jiti";
import { jsonSyntaxError } from "../../specs/json-syntax.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { andThen } from "../core/async.ts";
import type { OnFile } from "../scenario/load.ts";
import { packageFile } from "./package-file.ts";
import { readTextFile } from "./text-file.ts";

const MAX_IMPORT_MIB = 64;
const OWN_IMPORT = /^(?!.*node_modules)(\.{0,2}[\\/]|[a-z]:|#|\.\.?$)/i;
const READABLE = /\.([cm]?[jt]s|json)$/i;

export async function runModule(source: string, filename: string, onFile: OnFile): Promise<unknown> {
  const { createJiti } = await import("jiti");
  const cache: ModuleCache = {};

  function run(text: string, file: string, async: boolean): unknown {
    const required = Array.from(text.matchAll(/\brequire\(\s*["'`]([^"'`]+)/g), ([, id]) => id);
    function ownFile(id: string | symbol): string | undefined {
      if (typeof id !== "string" || !OWN_IMPORT.test(id)) return undefined;
      const url = jiti.esmResolve(id, { try: true });
      // A missing file is watched too, so that making it mends the scenario.
      const path = url ? fileURLToPath(url) : resolve(dirname(file), id);
      onFile(path);
      return url && READABLE.test(path) ? path : undefined;
    }
    const virtualModules = new Proxy(
      {},
      {
        has: (_, id) => ownFile(id) !== undefined,
        get: (_, id) => load(`${ownFile(id)}`, async && !required.includes(String(id))),
      },
    );
    // The alias lets a scenario import this package from a folder where it is not installed, as under npx.
    const alias = { "ucl-conformance/mock": packageFile("dist/mock-server/index.js") };
    const jiti = createJiti(file, { moduleCache: false, interopDefault: false, alias, virtualModules });
    return jiti.evalModule(text, { filename: file, async, cache, forceTranspile: true });
  }

  /** Only an ES module can await, and a promise is of no use to `require`. */
  function load(file: string, mayWait: boolean): unknown {
    if (cache[file]) return withDefault(cache[file].exports);
    const text = readImport(file);
    if (!/\.json$/i.test(file))
      return andThen(run(text, file, mayWait && /\b(import|export)\s/.test(text)), withDefault);
    cache[file] = { exports: parseJson(text, file) } as NodeModule;
    return load(file, false);
  }

  const exports = await run(source, filename, true);
  // A file that exports nothing gives `{}`, just as `module.exports = {}` does.
  const isCommonJs =
    /\bexports\b/.test(source.replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "")) || Object.keys(Object(exports)).length > 0;
  const { __esModule: isEsm, default: scenario = isCommonJs && !isEsm ? exports : undefined } = Object(exports);
  if (scenario === undefined)
    throw new UserError("has no default export: write `export default defineScenario({...})`");
  return scenario;
}

/** To `import`, JSON and CommonJS are their own default export. */
function withDefault(exports: unknown): unknown {
  const fields = Object(exports);
  if (fields.__esModule || "default" in fields) return exports;
  if (!Object.isExtensible(exports)) return { ...fields, default: exports };
  return Object.defineProperty(exports, "default", { value: exports });
}

/** Its second line is a place, as in a stack. */
const failureIn = (file: string, message: string, line = 0) => new UserError(`${message}\n${file}:${line}`);

function readImport(file: string): string {
  try {
    return readTextFile(file, MAX_IMPORT_MIB);
  } catch (error) {
    throw failureIn(file, messageOf(error));
  }
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const { cause, line } = jsonSyntaxError(text) ?? {};
    throw failureIn(file, `is not valid JSON: ${cause}`, line);
  }
}
