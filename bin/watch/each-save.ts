// A run for each save, which cuts short the run before it.
import { once } from "node:events";
import { relative, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { logLine } from "../../harness/report/log-text.ts";
import { StartFailure } from "../../harness/sidecar/launcher.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { gitFiles, watchProject } from "./project.ts";
import { Saves } from "./saves.ts";

/** Saving several files at once gives one run, and so does an editor that empties a file before it writes it. */
const SETTLE_MS = 100;
/** The file system's clock may be this far behind ours. */
const COARSE_MS = 10;

export interface WatchedRun {
  signal: AbortSignal;
  /** To call when the sidecar has answered, and when it is gone. */
  answered(): void;
  ended(): void;
}

export interface Watching {
  /** The files that each run writes. */
  reports: string[];
  run(run: WatchedRun): Promise<unknown>;
  /** Gets what kept a run from testing, where a save may put that right. */
  onError(error: UserError): Promise<void>;
  say(line: string): void;
}

/** Resolves once `interruption` has aborted and the last run has cleaned up. */
export async function runOnEachSave(folder: string, interruption: AbortSignal, watching: Watching) {
  const { reports, run, onError, say } = watching;
  const cwd = resolve(folder);
  const saves = new Saves(new Set(await gitFiles(cwd)), new Set(reports.map((path) => resolve(path))));
  let saving = new AbortController();
  const project = await watchProject(
    cwd,
    (change) => saves.isSave(change) && saving.abort(relative(cwd, change.path)),
    (error) => say(logLine(`Some files cannot be watched: ${messageOf(error)}`)),
  );
  try {
    for (let saved: string | undefined; !interruption.aborted; saved = saving.signal.reason) {
      saving = new AbortController();
      const signal = AbortSignal.any([interruption, saving.signal]);
      const ended = () => saves.end(Date.now(), signal.aborted);
      saves.begin(Date.now() - COARSE_MS);
      // A file that this goes to shows by it that it is the run's.
      say(logLine(saved ? `${saved} has changed.` : `Each save under ${cwd} starts a new run.`));
      await run({ signal, answered: () => saves.answered(Date.now() - COARSE_MS), ended }).catch((error) => {
        ended();
        if (signal.aborted) return;
        // Before any save, another error is one in the command line.
        if (error instanceof StartFailure || (saved && error instanceof UserError)) return onError(error);
        throw error;
      });
      await project.askGit();
      if (!signal.aborted) {
        const own = [...saves.struckOut].map((path) => relative(cwd, path)).join(", ");
        if (own)
          say(`\n${logLine(own)} kept changing, and was taken for the run's own. If it is yours, save it again.`);
        say("\nWatching for changes. Ctrl-C ends it.\n");
        await once(signal, "abort");
      }
      await pause(SETTLE_MS);
    }
  } finally {
    await project.close();
  }
}
