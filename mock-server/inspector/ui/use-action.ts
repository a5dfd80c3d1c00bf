import { useState } from "preact/hooks";

/** Runs what a person asked for, and keeps the error to show them. `run` tells whether it worked. */
export function useAction() {
  const [error, setError] = useState<Error>();
  async function run(action: () => unknown): Promise<boolean> {
    try {
      await action();
      setError(undefined);
      return true;
    } catch (thrown) {
      setError(thrown as Error);
      return false;
    }
  }
  return { run, error };
}
