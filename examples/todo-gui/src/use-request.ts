import { useState } from "react";

/** Whether a control's request is under way, and why its last one failed. */
export function useRequest() {
  const [isPending, setPending] = useState(false);
  const [problem, setProblem] = useState("");

  function run(request: () => Promise<unknown>) {
    setPending(true);
    setProblem("");
    request()
      .catch((error: Error) => setProblem(error.message))
      .finally(() => setPending(false));
  }

  return { isPending, problem, run };
}
