// The entry `ucl-conformance/mock`.
import { manualClock, systemClock } from "./clock.ts";
import type { Controls } from "./control/interface.ts";
import { startControl } from "./control/server.ts";
import { createControls } from "./controls.ts";
import { createDirector } from "./director.ts";
import { idSource, newToken } from "./ids.ts";
import { checkOptions, type MockOptions } from "./options.ts";
import { loadScenario } from "./scenario/load.ts";
import { watchFile } from "./scenario/watch.ts";
import { createWorld } from "./world.ts";

export type * from "../specs/control.ts";
export type * from "../specs/scenario.ts";
export * from "./scenario/define.ts";
export type { Controls, MockOptions };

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
  checkOptions(options);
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
