import type { CheckResult, Progress } from "../../specs/report.ts";
import { logLine } from "./log-text.ts";
import { resultLine, startLine, type TerminalStyle, topicLine, topicOf } from "./terminal.ts";

/** What progress needs of `process.stdout`. */
export interface Screen {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

const ERASE_LINE = "\r\x1b[2K";
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const WIDEST = 120;

function isInteractive(screen: Screen, env: NodeJS.ProcessEnv): boolean {
  return Boolean(screen.isTTY) && env.TERM !== "dumb" && (!env.CI || env.CI === "false");
}

export function styleOf(screen: Screen, env: NodeJS.ProcessEnv): TerminalStyle {
  const interactive = isInteractive(screen, env);
  const wanted = env.FORCE_COLOR ? !["0", "false"].includes(env.FORCE_COLOR) : interactive;
  return { color: wanted && !env.NO_COLOR, columns: interactive ? Math.min(screen.columns || 80, WIDEST) : undefined };
}

/** Takes each result of a run with these ids, and gives the line of its topic once that has ended. */
function byTopic(ids: string[], style: TerminalStyle): (result: CheckResult) => string | undefined {
  const width = Math.max(0, ...ids.map((id) => topicOf(id).length));
  const ended = new Map<string, CheckResult>();
  return (result) => {
    ended.set(result.id, result);
    const topic = topicOf(result.id);
    if (ids.some((id) => topicOf(id) === topic && !ended.has(id))) return undefined;
    const checks = [...ended.values()].filter(({ id }) => topicOf(id) === topic);
    // The report says why.
    if (checks.every(({ status }) => status === "not-run")) return undefined;
    return topicLine(topic, checks, width, style);
  };
}

/**
 * Prints a line for each topic that ran, or with `verbose` for each check. On a terminal it keeps a line below them
 * that tells what is running.
 */
export function showProgress(
  screen: Screen,
  env: NodeJS.ProcessEnv,
  verbose = false,
): { on(progress: Progress): void; end(): void } {
  const style = styleOf(screen, env);
  const live = isInteractive(screen, env);
  const running = new Set<string>();
  let total = 0;
  let ended = 0;
  let lineFor = (result: CheckResult) => (result.status === "not-run" ? undefined : resultLine(result, style));

  function print(lines: string): void {
    if (!live) return void screen.write(lines);
    const frame = SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length];
    const status = ended < total ? logLine(`${frame} ${ended}/${total} ${[...running].join(", ")}`) : "";
    // A status line that wrapped could not be erased.
    screen.write(ERASE_LINE + lines + status.slice(0, (screen.columns || 80) - 1));
  }
  const spinner = live ? setInterval(() => ended < total && print(""), FRAME_MS).unref() : undefined;

  return {
    on(progress) {
      if (progress.type === "run-started") {
        total = progress.ids.length;
        if (!verbose) lineFor = byTopic(progress.ids, style);
        print(`${startLine(progress.subject, progress.seed, total, style)}\n\n`);
      } else if (progress.type === "check-started") {
        running.add(progress.id);
        if (live) print("");
      } else {
        running.delete(progress.result.id);
        ended += 1;
        const line = lineFor(progress.result);
        if (line) print(`${line}\n`);
      }
    },
    end() {
      clearInterval(spinner);
      if (live) screen.write(ERASE_LINE);
    },
  };
}
