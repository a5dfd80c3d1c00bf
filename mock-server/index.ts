// The entry `ucl-conformance/mock`.
import { discoveryPathIn } from "../io/discovery-file.ts";
import type { GuiStateSnapshot } from "../specs/protocol/contract.ts";
import type { AnyTools } from "../specs/typing.ts";
import { newToken } from "./control/ids.ts";
import type { Controls } from "./control/interface.ts";
import { createLifecycle } from "./control/lifecycle.ts";
import { createControls, withAddress } from "./control/methods.ts";
import { checkOptions, type MockOptions } from "./control/options.ts";
import { addressOf } from "./core/exchange.ts";
import { nodeAdapter } from "./node/adapter.ts";
import { warnIfBlocked } from "./node/blocked-ports.ts";
import { createControlServer } from "./node/control-server.ts";
import { watchScenario } from "./node/watch.ts";

export type * from "../specs/control.ts";
export type * from "../specs/scenario.ts";
export * from "./scenario/define.ts";
export type { Controls, MockOptions };

/** Its address and session are those of the sidecar that runs now: they follow a restart. */
export interface Mock<State = GuiStateSnapshot, Tools = AnyTools> extends Controls<State, Tools> {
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

/** `State` types the state, and `Tools` maps the names of tools to their arguments. */
export function startMock<State = GuiStateSnapshot, Tools = AnyTools>(
  options?: NoInfer<MockOptions<State, Tools>>,
): Promise<Mock<State, Tools>>;
export function startMock(options?: MockOptions): Promise<Mock>;
export async function startMock(options: MockOptions = {}): Promise<Mock> {
  checkOptions(options);
  const { token = newToken(), onWarning = (message) => process.emitWarning(message) } = options;
  const adapter = nodeAdapter(options, (): string => control.origin);
  const mock = await createLifecycle({ ...options, onWarning }, adapter);
  const controls = createControls(mock);
  const server = createControlServer(mock, controls, token);
  const control = addressOf(await server.listen(options.controlPort), token);
  let unwatch: (() => Promise<void>) | undefined;
  async function close(): Promise<void> {
    await unwatch?.();
    await mock.close();
    await server.close();
  }
  try {
    if (options.watch) unwatch = await watchScenario(mock.script, mock.reload, onWarning);
    // The discovery file comes last: whoever sees it finds everything running.
    await mock.open(token);
  } catch (error) {
    await close();
    throw error;
  }
  for (const { port } of [mock.sidecar(), control]) warnIfBlocked(port, onWarning);
  const discoveryPath = options.cwd === undefined ? undefined : discoveryPathIn(options.cwd);
  return withAddress({ ...controls, discoveryPath, control, close }, mock);
}
