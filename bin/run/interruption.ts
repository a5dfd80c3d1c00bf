import { constants } from "node:os";

/** The first Ctrl-C lets the run clean up. A second one exits at once, which still kills what it started. */
export async function untilInterrupted(run: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
  const interruption = new AbortController();
  let code: number | undefined;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      code = 128 + constants.signals[name];
      process.exitCode = code;
      if (interruption.signal.aborted) process.exit();
      interruption.abort();
    });
  }
  try {
    await run(interruption.signal);
    process.exitCode = code ?? process.exitCode;
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    console.error("Interrupted, so there is no verdict.");
    // The clean-up has had its time, but a request to a sidecar that hangs may still be open.
    process.exit();
  }
}
