// What runs in Node. Its libraries are ordinary dependencies, and no code of theirs is copied.

import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { execa } from "execa";
import { build, minifySync } from "vite";
import manifest from "../../package.json" with { type: "json" };
import { AJV_OPTIONS } from "../../specs/compile-validator.ts";
import { eachNode } from "../../specs/schema-node.ts";
import { withBranchesChosen } from "../../specs/schema-unions.ts";
import { PRECOMPILED } from "../../specs/validator.ts";

const run = execa({ preferLocal: true, stderr: "inherit" });

const EXPORTED = Object.values(manifest.exports).flatMap((path) => /^\.\/dist\/(.*)\.js$/.exec(path)?.[1] ?? []);
/** Each of these runs as a process. */
const PROGRAMS = ["bin/ucl-conformance", "harness/reducer/subjects/host", "tests/subjects/faulty-sidecars/serve"];

/** Modules that several entries share, and that would each get a small file of their own. */
const GROUPS = Object.entries({
  base: /(text.(words|fields|json-size)|log-text|client.error|specs.(user-error|printable|scenario|schema-(node|unions)|protocol.con\w+))\.ts$/,
  validation: /specs.(validator|schema-problems|protocol.discovery)\.ts$/,
  reports: /harness.(report.(?!baseline|index)[\w-]+|files.names)\.ts$|taggedTemplateLiteral/,
  baselines: /harness.report.baseline[\w-]*\.ts$/,
  runner: /harness.(runner|process)[\\/]|harness.text.lines\.ts$/,
  output: /(bin.(output.(?!baseline)[\w-]+|run.(interruption|own-command))|io.write-file)\.ts$/,
  laws: /harness.reducer.(data|plain|notation|violation|law|model|subjects.(subject|module))\.ts$/,
  machine: /(io.(discovery-file|process-table)|mock-server.node.(package-file|proxy|text-file))\.ts$/,
  core: /mock-server.core[\\/]/,
  mock: /mock-server.(behaviour|scenario(?!.check.(?!places|pi-shapes)))[\\/]|control.ids\.ts$/,
}).map(([name, test]) => ({ name, test, includeDependenciesRecursively: false }));

/** Our modules are joined into a few files. As hundreds, with a source map each, they would add 4 MB to the install. */
export async function buildModules(): Promise<void> {
  const entries = [...EXPORTED, ...PROGRAMS].filter((name) => !name.includes("/browser/"));
  await build({
    configFile: false,
    logLevel: "warn",
    ssr: { external: true },
    build: {
      ssr: true,
      target: "node20",
      sourcemap: true,
      emptyOutDir: false,
      reportCompressedSize: false,
      rolldownOptions: {
        input: Object.fromEntries(entries.map((name) => [name, `${name}.ts`])),
        output: {
          comments: false,
          chunkFileNames: "chunks/[name].js",
          sourcemapExcludeSources: true,
          codeSplitting: { groups: GROUPS },
        },
      },
    },
  });
  chmodSync(manifest.bin["ucl-conformance"], 0o755);
}

/** Writes the declarations, and keeps those that an entry leads to. */
export async function buildTypes(): Promise<void> {
  await run({ stdout: "inherit" })`tsc -p tsconfig.build.json`;
  const entries = EXPORTED.map((name) => `dist/${name}.d.ts`);
  const { stdout } = await run({ lines: true })`tsc --ignoreConfig --listFilesOnly --module nodenext ${entries}`;
  const needed = new Set(stdout.map((path) => resolve(path)));
  for (const name of readdirSync("dist", { recursive: true, encoding: "utf8" })) {
    if (name.endsWith(".d.ts") && !needed.has(resolve("dist", name))) rmSync(resolve("dist", name));
  }
}

export function buildValidators(): void {
  mkdirSync("dist/validators", { recursive: true });
  for (const name of PRECOMPILED) {
    const described = JSON.parse(readFileSync(`specs/schemas/${name}.json`, "utf8"));
    // The code holds a copy of its schema.
    eachNode(described, (node) => delete node.description);
    const schema = withBranchesChosen(described);
    // These two options keep the code small, and so quick to load.
    const ajv = new Ajv({ ...AJV_OPTIONS, inlineRefs: false, loopRequired: 2, code: { source: true } });
    const path = `dist/validators/${name}.cjs`;
    writeFileSync(path, minifySync(path, standalone.default(ajv, ajv.compile(schema))).code);
  }
}
