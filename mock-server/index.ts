// The entry `ucl-conformance/mock`.
import { UserError } from "../specs/user-error.ts";
import { manualClock, systemClock } from "./clock.ts";
import type { Controls } from "./control/interface.ts";
import { startControl } from "./control/server.ts";
import { createControls } from "./controls.ts";
import { createDirector } from "./director.ts";
import { idSource, newToken } from "./ids.ts";
import { loadScenario, type ScenarioSource } from "./scenario/load.ts";
import { watchFile } from "./scenario/watch.ts";
import { createWorld } from "./world.ts";

export type * from "../specs/control.ts";
export type * from "../specs/scenario.ts";
export * from "./scenario/define.ts";
export type { Controls };

export interface MockOptions {
  /** A built-in scenario's name, a file's path, or a definition. By default `default`. */
  scenario?: ScenarioSource;
  /** By default a free one. */
  port?: number;
  /** By default a free one. */
  controlPort?: number;
  /** By default a random one, whatever the seed. */
  token?: string;
  /** The folder that gets `.workflow/gui.json`. Without one no file is written, so mocks do not meet. */
  cwd?: string;
  heartbeatMs?: number;
  /** Takes on the quirks of the real server. */
  like?: "pi";
  /** Origins that get CORS beside the loopback ones. */
  corsOrigins?: readonly string[];
  /** Makes ids repeat from run to run. */
  seed?: number;
  /** A manual clock stands at 2026-01-01T00:00:00Z until `advance` moves it. */
  clock?: "system" | "manual";
  /** Takes up edits of the scenario's file. */
  watch?: boolean;
  onReload?(): void;
  onRestart?(): void;
  /** Gets failures that no reply can carry, such as a broken edit. By default they become process warnings. */
  onWarning?(message: string): void;
}

/** Its address and session are those of the sidecar that runs now: they follow a restart. */
export interface Mock extends Controls {
  /** `http://127.0.0.1:PORT/?session=TOKEN` */
  readonly url: string;
  /** `http://127.0.0.1:PORT` */
  readonly origin: string;
  readonly port: number;
  readonly token: string;
  readonly sessionId: string;
  readonly discoveryPath: string | undefined;
  /** The control API. Its `url` opens the inspector. A restart changes none of it. */
  readonly control: { url: string; origin: string; port: number; token: string };
  close(): Promise<void>;
}

export async function startMock(options: MockOptions = {}): Promise<Mock> {
  const { port, cwd, heartbeatMs, like, corsOrigins, token = newToken() } = options;
  if (!/^[\x21-\x7e]+$/.test(token)) throw new UserError("the token must be printable ASCII, with no spaces");
  const scenario = await loadScenario(options.scenario ?? "default");
  const world = createWorld({
    clock: options.clock === "manual" ? manualClock() : systemClock,
    newId: idSource(options.seed),
    warn: options.onWarning ?? ((message) => process.emitWarning(message)),
  });
  world.signals.on("reloaded", () => options.onReload?.()).on("restarted", () => options.onRestart?.());
  const director = createDirector(world, scenario, { port, token, cwd, heartbeatMs, like, corsOrigins });
  const controls = createControls(director, world);
  // The discovery file comes last: whoever sees it finds everything running.
  const control = await startControl(controls, world, { port: options.controlPort, token });
  let unwatch: (() => Promise<void>) | undefined;
  async function close(): Promise<void> {
    await unwatch?.();
    await director.close();
    await control.close();
  }
  try {
    if (options.watch && scenario.file) unwatch = await watchFile(scenario.file, director.reload, world.warn);
    await director.start();
  } catch (error) {
    await close();
    throw error;
  }

  const sidecar = () => director.session().sidecar;
  return {
    ...controls,
    get url() {
      return sidecar().url;
    },
    get origin() {
      return sidecar().origin;
    },
    get port() {
      return sidecar().port;
    },
    get token() {
      return sidecar().token;
    },
    get sessionId() {
      return sidecar().sessionId;
    },
    discoveryPath: sidecar().discoveryPath,
    control: { url: control.url, origin: control.origin, port: control.port, token },
    close,
  };
}
