import { DISCOVERY_FOLDER } from "../specs/protocol/constants.ts";
import { GUI_DISCOVERY_FILENAME, type GuiDiscoveryFile } from "../specs/protocol/contract.ts";
import { type Endpoint, endpointAt } from "./endpoint.ts";
import { UclError } from "./error.ts";

/** Reads the discovery file anew at each call, which is all it takes to follow a restart. */
export function discoverer(projectOrFile: string): () => Promise<Endpoint> {
  // Not imports, so that a bundler for the browser finds no Node module here.
  const fs = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  const path = globalThis.process?.getBuiltinModule?.("node:path");
  if (!fs || !path) throw new TypeError("Only Node can read a discovery file. In a browser, give `url`.");
  const inProject = projectOrFile.endsWith(".json") ? [] : [DISCOVERY_FOLDER, GUI_DISCOVERY_FILENAME];
  const file = path.resolve(projectOrFile, ...inProject);

  return async () => {
    const bytes = await fs.readFile(file).catch((cause: unknown) => {
      throw new UclError("no_discovery", `Cannot read ${file}. Is the sidecar running?`, { cause });
    });
    try {
      const { port, token, ownerToken }: GuiDiscoveryFile = JSON.parse(new TextDecoder().decode(bytes));
      // The file's own `url` is not used: a file that came with a cloned project could point anywhere.
      return { ...endpointAt(`http://127.0.0.1:${Number(port)}`, token), file: { path: file, ownerToken } };
    } catch {
      throw new UclError("no_discovery", `${file} is not a discovery file: it must be JSON with a port and a token.`);
    }
  };
}
