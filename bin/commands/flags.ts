import { type Command, InvalidArgumentError } from "commander";

export function integer(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^-?\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

/** Collects a flag that may be repeated or hold several values with commas between them. */
export function list(text: string, earlier: string[] = []): string[] {
  const values = text
    .split(/,(?![^{]*\})/)
    .map((value) => value.trim())
    .filter(Boolean);
  if (values.length === 0) throw new InvalidArgumentError("It is empty.");
  return [...earlier, ...values];
}

/** Whether this is no flag or URL, which a flag whose file name was forgotten would swallow. */
export function isPath(text: string): boolean {
  return text !== "" && !/^(-.|https?:\/\/)|[?&](session|token)=/i.test(text);
}

export function path(text: string): string {
  if (isPath(text)) return text;
  throw new InvalidArgumentError("It must be a path.");
}

export const milliseconds = integer(1, 3_600_000);
export const seed = integer(-(2 ** 31), 2 ** 32 - 1);

export function addSelectionFlags(command: Command): Command {
  return command
    .option("--only <ids>", "run only these checks: ids, globs or profiles, with commas between", list)
    .option("--skip <ids>", "leave these checks out", list)
    .option("--strict", "fail on warnings too")
    .option("--bail", "end the run at its first confirmed failure")
    .option("--repeat <n>", "run the checks n times; one failure fails", integer(1, 10_000));
}
