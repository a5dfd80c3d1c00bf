// The entry `ucl-conformance/mock/browser`: the mock with no server and no Node.
import type { GuiStateSnapshot } from "../../specs/protocol/contract.ts";
import type { AnyTools } from "../../specs/typing.ts";
import type { Controls } from "../control/interface.ts";
import { createLifecycle } from "../control/lifecycle.ts";
import { createControls, withAddress } from "../control/methods.ts";
import { COMMON_OPTIONS, checkOptions, type MockOptions } from "../control/options.ts";
import { browserAdapter } from "./adapter.ts";

export type * from "../../specs/control.ts";
export type * from "../../specs/scenario.ts";
export * from "../scenario/define.ts";
export type { Controls };

/** `scenario` is a built-in name or a definition, and never a path. */
export type BrowserMockOptions<State = GuiStateSnapshot, Tools = AnyTools> = Pick<
  MockOptions<State, Tools>,
  (typeof COMMON_OPTIONS)[number]
>;

/** Its token and session are those of the sidecar that runs now: they follow a restart. */
export interface BrowserMock<State = GuiStateSnapshot, Tools = AnyTools> extends Controls<State, Tools> {
  /** Answers requests for `origin`, or for a path, and refuses all others. Nothing goes over the network. */
  fetch: typeof fetch;
  /** `origin`, with the token. */
  readonly url: string;
  /** Nothing listens there: only `fetch` reaches it. */
  readonly origin: string;
  readonly token: string;
  readonly sessionId: string;
  close(): Promise<void>;
}

/** `State` types the state, and `Tools` maps the names of tools to their arguments. */
export function createMock<State = GuiStateSnapshot, Tools = AnyTools>(
  options?: NoInfer<BrowserMockOptions<State, Tools>>,
): Promise<BrowserMock<State, Tools>>;
export function createMock(options?: BrowserMockOptions): Promise<BrowserMock>;
export async function createMock(options: BrowserMockOptions = {}): Promise<BrowserMock> {
  checkOptions(options, COMMON_OPTIONS);
  const adapter = browserAdapter();
  const mock = await createLifecycle(options, adapter);
  await mock.open(options.token);
  return withAddress({ ...createControls(mock), fetch: adapter.fetch, close: mock.close }, mock);
}
