// The entry `ucl-conformance/vite`: serves the mock, or a real agent, on the page's own origin.
import type { IncomingMessage, ServerResponse } from "node:http";
import { basename, resolve } from "node:path";
import { type Plugin, type PreviewServer, type ResolvedConfig, resolveConfig, type ViteDevServer } from "vite";
import { discoverer } from "../client/endpoint.ts";
import { isLoopback } from "../mock-server/core/access.ts";
import type { Mock, MockOptions } from "../mock-server/index.ts";
import { refuse } from "../mock-server/node/proxy.ts";
import { printable } from "../specs/printable.ts";
import { DISCOVERY_FOLDER } from "../specs/protocol/constants.ts";
import { GUI_DISCOVERY_FILENAME } from "../specs/protocol/contract.ts";
import { UserError } from "../specs/user-error.ts";
import { DEFAULT_PATH, type Locate, markedAddress, mountPath, relay, scenarioIn, whereIs } from "./relay.ts";

export interface UclOptions extends Pick<MockOptions, "scenario" | "like" | "seed" | "clock" | "heartbeatMs"> {
  /** A real agent in place of the mock: its project folder, or its `gui.json`. */
  discovery?: string;
  /** Where the page finds the sidecar. By default `/ucl`. It is served below Vite's `base` too. */
  path?: string;
}

const INSPECTOR = "/inspector";

/** The paths of `scenario` and `discovery` are relative to Vite's root. */
export function ucl({ path = DEFAULT_PATH, discovery, ...mockOptions }: UclOptions = {}): Plugin {
  const mount = mountPath(path);
  const forMock = Object.entries(mockOptions).find(([, value]) => value !== undefined)?.[0];
  if (discovery !== undefined && forMock) {
    throw new TypeError(`ucl() got both discovery, which serves a real agent, and ${forMock}, which is for the mock`);
  }

  /** By the server's configuration: a restart sets the next server up before it closes the last. */
  const mocks = new WeakMap<ResolvedConfig, Mock | undefined>();

  async function serve(server: ViteDevServer | PreviewServer): Promise<void> {
    const { root, logger, base } = server.config;
    const mounts = [base.replace(/\/$/, "") + mount, mount];
    const agent = resolve(root, discovery ?? "");
    const mock = discovery === undefined ? await runMock(server.config, mockOptions) : undefined;
    const locate = mock ? () => whereIs(mock) : locateAgent(agent);
    mocks.set(server.config, mock);

    server.middlewares.use((req, res, next) => {
      const { url = "" } = req;
      const prefix = mounts.find((one) => url.startsWith(`${one}/`));
      if (!prefix) return next();
      const rest = url.slice(prefix.length);
      const objection = objectionTo(req);
      if (objection) return refuse(res, 403, "unauthorized", objection);
      const test = markedAddress(req);
      if (test) return void relay(req, res, test.prefix + rest, () => test).catch(next);
      const isInspector = rest.replace(/\/?(\?.*)?$/, "") === INSPECTOR;
      if (mock && isInspector && isNavigation(req)) return redirect(res, mock.control.url);
      relay(req, res, rest, locate).catch(next);
    });

    const { printUrls, close } = server;
    server.printUrls = () => {
      printUrls.call(server);
      const link = new URL(mount + (mock ? INSPECTOR : ""), server.resolvedUrls?.local[0] ?? "http://localhost");
      logger.info(mock ? `  ➜  Inspector: ${link}` : `  ➜  Agent:   ${link}, for ${agent}`);
    };
    server.close = async () => {
      await Promise.all([close.call(server), mock?.close()]);
    };
  }

  return {
    name: "ucl-conformance",
    /** The dev server would hand any page the discovery file, or a draft or copy of it, and with it the token. */
    async config({ server }, { command }) {
      if (command !== "serve") return;
      // A list of ours would replace Vite's own, but is added to a user's.
      const defaults = server?.fs?.deny ? [] : await deniedByDefault();
      const named = discovery?.endsWith(".json") ? [`${basename(discovery)}*`] : [];
      return {
        server: { fs: { deny: [...defaults, `**/${DISCOVERY_FOLDER}/{*${GUI_DISCOVERY_FILENAME}*,*.tmp}`, ...named] } },
      };
    },
    configureServer: serve,
    configurePreviewServer: serve,
    /** A restart need not call `server.close`, but every Vite calls this when a dev server ends. */
    async closeBundle() {
      await mocks.get(this.environment?.getTopLevelConfig())?.close();
    },
  };
}

async function deniedByDefault(): Promise<string[]> {
  return (await resolveConfig({ configFile: false, envDir: false, logLevel: "silent" }, "serve")).server.fs.deny;
}

function locateAgent(projectOrFile: string): Locate {
  const discover = discoverer(projectOrFile);
  return () => discover().then(({ base, token }) => ({ origin: base, token }));
}

async function runMock({ root, logger }: ResolvedConfig, options: MockOptions): Promise<Mock> {
  // `vite build` needs none of it.
  const { startMock } = await import("../mock-server/index.ts");
  return startMock({
    watch: true,
    onReload: () => logger.info("ucl: reloaded the scenario", { timestamp: true }),
    onWarning: (message) => logger.warn(`ucl: ${message.split("\n").map(printable).join("\n  ")}`, { timestamp: true }),
    ...options,
    scenario: scenarioIn(root, options.scenario),
  }).catch((error: unknown) => {
    // Vite prints the stack, which says nothing about a mistake in a scenario.
    if (error instanceof UserError) error.stack = [`ucl: ${error.message}`, error.hint ?? []].flat().join("\n");
    throw error;
  });
}

const isLoopbackAddress = (address = "") => /^((::ffff:)?127(\.\d+){3}|::1)$/.test(address.trim());

/** Why a request must not get the token added, or `undefined` for one from a page of this server or a local program. */
function objectionTo({ socket, headers }: IncomingMessage): string | undefined {
  // A tunnel or a reverse proxy connects from this machine on behalf of another.
  const senders = [socket.remoteAddress, ...(headers["x-forwarded-for"]?.toString().split(",") ?? [])];
  if (!senders.every(isLoopbackAddress)) return "The agent is served only to this machine";

  // A site can point its own name at 127.0.0.1, and is then its own origin.
  const host = `${headers.host ?? headers[":authority"]}`;
  if (!isLoopback(host)) return "The agent is served only under localhost and 127.0.0.1";

  const { origin, "sec-fetch-site": site = "none" } = headers;
  const isOwnOrigin = origin === undefined || origin.replace(/^https?:\/\//, "") === host;
  if (!isOwnOrigin || (site !== "same-origin" && site !== "none")) return "The agent is not served to other sites";
  return undefined;
}

/** The inspector's own address holds the token, so neither a log nor a page's `fetch` gets to see it. */
const isNavigation = ({ headers }: IncomingMessage) => (headers["sec-fetch-dest"] ?? "document") === "document";

function redirect(res: ServerResponse, location: string): void {
  res.writeHead(302, { location, "cache-control": "no-store" }).end();
}
