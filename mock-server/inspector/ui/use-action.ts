import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { UclError } from "../../../client/index.ts";

/** Changes when an outage begins or ends. What the mock answered before then no longer holds. */
export const Conditions = createContext("");

/** Runs what a person asked for, and keeps the error to show them. `run` tells whether it worked. */
export function useAction() {
  const [error, setError] = useState<Error>();
  const conditions = useContext(Conditions);
  useEffect(() => setError((shown) => (shown instanceof UclError ? undefined : shown)), [conditions]);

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
