/**
 * Runs `work` with a signal that aborts when `outer` does, and when the work is over. Through `fail`, a handler that
 * runs outside the work's own promise can end it with an error.
 */
export async function inScope<Result>(
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal, fail: (error: unknown) => void) => Promise<Result>,
): Promise<Result> {
  const scope = new AbortController();
  const end = () => scope.abort();
  if (outer?.aborted) end();
  outer?.addEventListener("abort", end);
  try {
    return await new Promise((resolve, reject) => work(scope.signal, reject).then(resolve, reject));
  } finally {
    outer?.removeEventListener("abort", end);
    end();
  }
}
