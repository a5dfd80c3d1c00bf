// The code is bundled because Node starts sooner on a few modules than on hundreds. The libraries in `devDependencies`
// go into the bundle, where they take a fraction of their installed size. Those in `dependencies` stay outside.
import { readdirSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { execa } from "execa";
import { build } from "vite";
import manifest from "../package.json" with { type: "json" };
import { BROWSER_MOCK } from "./build-browser-mock.ts";
import { leanExpress } from "./build-express.ts";
import { precompiledValidators } from "./build-validators.ts";

const run = execa({ preferLocal: true, stderr: "inherit" });
const moduleOf = (built: string) => built.replace(/^(\.\/)?dist\/|\.js$/g, "");

const EXPORTED = Object.values(manifest.exports)
  .filter((path) => path.endsWith(".js"))
  .map(moduleOf);
/** Each of these runs as a process. */
const PROGRAMS = ["bin/ucl-conformance", "harness/reducer/subjects/host", "tests/subjects/faulty-sidecars/serve"];
/** What the command line imports before it knows its command. As one chunk, these cost one read. */
const BASE = /(harness[\\/](text[\\/]words|report[\\/]log-text)|specs[\\/](user-error|printable|scenario))\.ts$/;
/** Likewise what the mock shares with the recorder and with `validate`. */
const MOCK_CORE = /mock-server[\\/](core|behaviour|scenario(?![\\/]check))[\\/]/;

/** These builds of the libraries need nothing of Node, so a browser can load them, and their unused parts drop out. */
const ES_MODULES = {
  yaml: resolve("node_modules/yaml/browser/index.js"),
  "jsonc-parser": resolve("node_modules/jsonc-parser/lib/esm/main.js"),
};

/** For the CommonJS libraries. The bundler's own would import `node:module` into a chunk that a browser loads too. */
const REQUIRE =
  'const require = /* @__PURE__ */ globalThis.process?.getBuiltinModule?.("node:module").createRequire(import.meta.url);';

export async function buildCode(): Promise<void> {
  await build({
    configFile: false,
    logLevel: "warn",
    plugins: [precompiledValidators, leanExpress],
    ssr: { noExternal: true, external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }) },
    resolve: { alias: ES_MODULES },
    build: {
      ssr: true,
      target: "node20",
      emptyOutDir: false,
      license: { fileName: "THIRD-PARTY-LICENSES.md" },
      reportCompressedSize: false,
      rolldownOptions: {
        input: Object.fromEntries(
          [...EXPORTED, ...PROGRAMS].filter((name) => name !== BROWSER_MOCK).map((name) => [name, `${name}.ts`]),
        ),
        output: {
          chunkFileNames: "chunks/[name].js",
          codeSplitting: {
            groups: [
              { name: "base", test: BASE },
              { name: "mock-core", test: MOCK_CORE, includeDependenciesRecursively: false },
            ],
          },
          polyfillRequire: false,
          intro: ({ moduleIds }) => (moduleIds.some((id) => /node_modules|\.cjs$/.test(id)) ? REQUIRE : ""),
        },
      },
    },
  });
}

/** Writes the declarations, and keeps those that an entry leads to. */
export async function buildTypes(): Promise<void> {
  await run({ stdout: "inherit" })`tsc -p tsconfig.build.json`;
  const entries = EXPORTED.map((name) => `dist/${name}.d.ts`);
  const { stdout } = await run({ lines: true })`tsc --ignoreConfig --listFilesOnly --module nodenext ${entries}`;
  const needed = new Set(stdout.map((path) => resolve(path)));
  for (const name of readdirSync("dist", { recursive: true, encoding: "utf8" })) {
    const path = resolve("dist", name);
    if (name.endsWith(".d.ts") && !needed.has(path)) rmSync(path);
  }
}
