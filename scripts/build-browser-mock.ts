// One file with its dependencies inside, so that a user's bundler has nothing to resolve or convert.
import { build, type Plugin } from "vite";
import { parse } from "yaml";

export const BROWSER_MOCK = "mock-server/browser/index";

const yamlAsObjects: Plugin = {
  name: "yaml-as-objects",
  transform: (text, id) =>
    id.endsWith(".yaml") ? `export default ${JSON.stringify(parse(text, { merge: true }))}` : undefined,
};

export async function buildBrowserMock(): Promise<void> {
  await build({
    configFile: false,
    logLevel: "warn",
    plugins: [yamlAsObjects],
    build: {
      lib: { entry: `${BROWSER_MOCK}.ts`, formats: ["es"], fileName: BROWSER_MOCK },
      license: { fileName: "mock-server/browser/licenses.md" },
      emptyOutDir: false,
      reportCompressedSize: false,
      rolldownOptions: { output: { codeSplitting: false } },
    },
  });
}
