import { shellCommand } from "../text/words.ts";

/** A value that must not be written down. The shell that runs the command takes it from this variable. */
export interface FromEnvironment {
  variable: string;
}

export interface CommandLine {
  /** The subcommand and its arguments. */
  words: readonly string[];
  /** By name. One that is `true` stands alone, and one that is `false` or `undefined` is left out. */
  flags: Record<string, string | number | boolean | FromEnvironment | undefined>;
}

/** The shell command that runs some checks again. */
export function repeatCommand(program: readonly string[], { words, flags }: CommandLine): string {
  const spelled = Object.entries(flags).flatMap(([name, value]) => {
    if (value === undefined || value === false) return [];
    if (value === true) return `--${name}`;
    return `--${name} ${typeof value === "object" ? `"$\{${value.variable}:?}"` : shellCommand([String(value)])}`;
  });
  return [shellCommand([...program, ...words]), ...spelled].join(" ");
}

/** A path that the command line cannot take for a flag. */
export function pathArgument(path: string): string {
  return /^-./.test(path) ? `./${path}` : path;
}
