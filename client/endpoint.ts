import { DISCOVERY_FOLDER } from "../specs/protocol/constants.ts";
import { GUI_DISCOVERY_FILENAME, type GuiDiscoveryFile } from "../specs/protocol/contract.ts";
import { UclError } from "./error.ts";

/** Where a sidecar is now. */
export interface Endpoint {
  /** With no slash at its end. It may have a path, as behind a proxy. */
  base: string;
  /** `undefined` behind a proxy that adds it. */
  token: string | undefined;
  /** The discovery file that named it, if one did. Its `ownerToken` is new on every start. */
  file?: { path: string; ownerToken: string };
}

const NO_PAGE = "http://page.invalid";

/** Takes a discovery file's `url` or `eventsUrl`, or in a page a path such as `/ucl`. */
export function endpointAt(url: string | URL, token?: string): Endpoint {
  // A path stays a path where there is no page, so that a module with a client in it can load on a server too.
  const isPath = /^\/(?!\/)/.test(String(url));
  const page = globalThis.location?.href ?? (isPath ? NO_PAGE : undefined);
  const parsed = URL.canParse(url, page) ? new URL(url, page) : undefined;
  // A desktop shell serves its pages, and the proxy beside them, under a scheme of its own.
  const schemes = ["http:", "https:", globalThis.location?.protocol];
  if (!parsed || !schemes.includes(parsed.protocol)) throw new TypeError("The sidecar's URL must start with http://");
  const path = parsed.pathname.replace(/(\/events)?\/*$/, "");
  const secret = token ?? parsed.searchParams.get("session") ?? undefined;
  // A sidecar has its routes at the root, so a path shows a proxy, which may add the token itself.
  if (!secret && !path && !isPath) throw new TypeError("No token: give `token`, or a URL that has ?session=TOKEN");
  // fetch would refuse it with a message that quotes it.
  if (/[^ -~]/.test(secret ?? "")) throw new TypeError("The token has a character that cannot travel in a header");
  // Not its `origin`, which is "null" under such a scheme.
  const origin = page === NO_PAGE ? "" : `${parsed.protocol}//${parsed.host}`;
  return { base: origin + path, token: secret || undefined };
}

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
