import { resolve } from "node:path";
import { build, type Plugin } from "vite";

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
