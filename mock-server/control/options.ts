import type { GuiStateSnapshot } from "../../specs/protocol/contract.ts";
import type { AnyTools } from "../../specs/typing.ts";
import { UserError } from "../../specs/user-error.ts";
import { checkToken } from "../core/access.ts";
import type { ScenarioSource } from "../scenario/load.ts";

export interface MockOptions<State = GuiStateSnapshot, Tools = AnyTools> {
  /** A built-in scenario's name, a file's path, or a definition. By default `default`. */
  scenario?: ScenarioSource<State, Tools>;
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
  /** Origins that get CORS beside the loopback ones. `file://` brings `null` with it, which such a page sends. */
  corsOrigins?: readonly string[];
  /** Makes ids repeat from run to run. */
  seed?: number;
  /** A manual clock stands at 2026-01-01T00:00:00Z until `advance` moves it. */
  clock?: "system" | "manual";
  /** Takes up edits of the scenario's file, and of those that it imports or extends. */
  watch?: boolean;
  onReload?(): void;
  onRestart?(): void;
  /** Gets failures that no reply can carry, such as a broken edit. By default they become process warnings. */
  onWarning?(message: string): void;
}

/** The options that need no server. */
export const COMMON_OPTIONS = [
  "scenario",
  "token",
  "heartbeatMs",
  "like",
  "seed",
  "clock",
  "onRestart",
  "onWarning",
] as const;
const SERVER_OPTIONS = ["port", "controlPort", "cwd", "corsOrigins", "watch", "onReload"] as const;
const CHOICES: Record<string, string[]> = { like: ["pi"], clock: ["system", "manual"] };

/** A slip in JavaScript would otherwise give a mock that quietly behaves as the default. */
export function checkOptions(
  options: MockOptions,
  known: readonly string[] = [...COMMON_OPTIONS, ...SERVER_OPTIONS],
): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!known.includes(name)) throw new UserError(`the mock has no option ${name}`, `It has ${known.join(", ")}.`);
    const choices = CHOICES[name];
    if (choices && !choices.includes(value)) throw new UserError(`the option ${name} must be ${choices.join(" or ")}`);
  }
  if (options.token !== undefined) checkToken(options.token);
}
