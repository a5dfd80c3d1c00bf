// What a client, a mock and a scenario make of the types that a user gives them. None of it is checked at run time.
import type { GuiStateSnapshot } from "./protocol/contract.ts";
import type { StatePatch } from "./scenario.ts";

/** The `args` of each tool by its name, where no more is known. */
export type AnyTools = Record<string, Record<string, unknown>>;

/** A type that names only some keys of the state leaves the others as the protocol has them. */
export type Whole<State> = State extends GuiStateSnapshot ? State : GuiStateSnapshot & State;

export type PatchOf<State> = { [Key in keyof StatePatch]?: Key extends keyof State ? State[Key] : StatePatch[Key] };

/** What `when` takes: any of the fields, at any depth, but a list whole. */
export type SomeOf<Value> = Value extends readonly unknown[]
  ? Value
  : Value extends object
    ? { [Key in keyof Value]?: SomeOf<Value[Key]> }
    : Value;
