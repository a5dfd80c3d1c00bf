import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { UclError } from "../../../client/index.ts";
import { Problem } from "./feedback.tsx";

/** Changes when an outage begins or ends. What the mock answered before then no longer holds. */
export const Conditions = createContext("");

/** Runs what a person asked for. `run` tells whether it worked, and if not, `problem` shows them why. */
export function useAction() {
  const [error, setError] = useState<Error>();
  const conditions = useContext(Conditions);
  useEffect(() => setError((shown) => (shown instanceof UclError ? undefined : shown)), [conditions]);

  /** An action that may change nothing in sight has a `confirmation`. */
  async function run(action: () => unknown, confirmation?: string): Promise<boolean> {
    try {
      await action();
      setError(undefined);
      if (confirmation) showToast(confirmation);
      return true;
    } catch (thrown) {
      setError(thrown as Error);
      return false;
    }
  }
  return { run, problem: <Problem error={error} reveals /> };
}

const TOAST_MS = 3000;

function showToast(text: string): void {
  const toast = Object.assign(document.createElement("p"), { className: "toast", textContent: text });
  setTimeout(() => toast.remove(), TOAST_MS);
  document.getElementById("toasts")?.replaceChildren(toast);
}
