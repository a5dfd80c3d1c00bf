import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { build, type Plugin } from "vite";

/** Leaves one HTML file, whose policy lets its own script run and nothing load from outside. */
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
      const hash = createHash("sha256").update(script).digest("base64");
      const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; connect-src 'self'; img-src data:`;
      return {
        html: html.replace(/<script .*?<\/script>|<link rel="stylesheet".*?>/g, ""),
        tags: [
          { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: policy }, injectTo: "head" },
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
