// Stands in for `pi -e FILE`: it has pi's quirks, lists what an extension registers, and calls what the registry holds.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { startMock } from "ucl-conformance/mock";

const listed = [];
const file = process.argv[process.argv.indexOf("-e") + 1];
if (!process.env.WITHOUT_EXTENSION) {
  const { default: extension } = await import(pathToFileURL(resolve(file)).href);
  extension({ registerTool: (tool) => listed.push(tool) });
}
const tools = listed.map(({ name, description, parameters }) => {
  const callable = globalThis[Symbol.for("pi-maestro.gui-tool-registry")].tools.get(name);
  const handler = (args, { toolCallId, signal, progress }) => callable.execute(toolCallId, args, signal, progress);
  return [name, { description, parameters, guiCallable: Boolean(callable), handler }];
});
const starting = startMock({ like: "pi", cwd: ".", scenario: { fixtures: false, tools: Object.fromEntries(tools) } });
process.on("SIGTERM", async () => {
  // As pi does, it leaves its file behind.
  const mock = await starting;
  const published = readFileSync(mock.discoveryPath);
  await mock.close();
  writeFileSync(mock.discoveryPath, published, { mode: 0o600 });
});
