// What runs in a browser is bundled.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { build, type Plugin } from "vite";
import { parse } from "yaml";

const PREACT_NOTICE = `This page includes Preact.\n\n${readFileSync("node_modules/preact/LICENSE", "utf8")}`;

const yamlAsObjects: Plugin = {
  name: "yaml-as-objects",
  transform: (text, id) =>
    id.endsWith(".yaml") ? `export default ${JSON.stringify(parse(text, { merge: true }))}` : undefined,
};

/** One file with its libraries inside, so that a user's bundler has nothing to resolve or convert. */
export async function buildBrowserMock(): Promise<void> {
  await build({
    configFile: false,
    logLevel: "warn",
    plugins: [yamlAsObjects],
    resolve: { alias: { "./load-validator.cjs": resolve("mock-server/browser/load-validator.ts") } },
    build: {
      lib: { entry: "mock-server/browser/index.ts", formats: ["es"], fileName: "mock-server/browser/index" },
      license: { fileName: "mock-server/browser/licenses.md" },
      emptyOutDir: false,
      reportCompressedSize: false,
      rolldownOptions: { output: { codeSplitting: false, minify: true } },
    },
  });
}

/** Moves the script and the style into the page, which is then the only file. */
const singleFile: Plugin = {
  name: "single-file",
  transformIndexHtml: {
    order: "post",
    handler(html, { bundle = {} }) {
      let [script, style] = ["", ""];
      for (const [name, output] of Object.entries(bundle)) {
        // Either of these would change where the HTML parser thinks that the script ends.
        if (output.type === "chunk") script += output.code.replace(/<(?=\/script|!--)/gi, "\\x3c");
        else style += output.source;
        delete bundle[name];
      }
      return {
        html: html.replace(/<script .*?<\/script>|<link rel="stylesheet".*?>/g, ""),
        tags: [
          { tag: "script", attrs: { type: "text/plain", id: "licenses" }, children: PREACT_NOTICE, injectTo: "head" },
          { tag: "style", children: style, injectTo: "head" },
          { tag: "script", attrs: { type: "module" }, children: script, injectTo: "body" },
        ],
      };
    },
  },
};

export async function buildInspector(): Promise<void> {
  await build({
    root: "mock-server/inspector",
    configFile: false,
    logLevel: "warn",
    plugins: [singleFile],
    build: {
      outDir: resolve("dist/mock-server/inspector"),
      emptyOutDir: false,
      modulePreload: false,
      reportCompressedSize: false,
    },
  });
}
