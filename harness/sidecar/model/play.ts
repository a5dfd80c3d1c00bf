import { Violation } from "../../runner/outcomes.ts";
import { History } from "../steps/events.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { CallModel } from "./calls.ts";
import { ClientModel } from "./clients.ts";
import type { Step } from "./sequences.ts";

/** Plays the steps on the sidecar and on the model, throws where they differ, and leaves nothing open. */
export async function playSequence(check: Sidecar, steps: Step[]): Promise<void> {
  const s = check.with({});
  try {
    const history = await History.begin(s);
    const calls = new CallModel(s);
    const clients = new ClientModel(s, history.start);
    for (const step of steps) {
      if (step.do === "invoke") await calls.invoke(step.tool, step.id);
      else if (step.do === "cancel") await calls.cancel(step.id);
      else if (step.do === "emit") await clients.emit(step.name, step.count);
      else await clients[step.do](step.client);
    }
    await clients.verify();
    await calls.verify(history);
  } catch (error) {
    if (error instanceof Violation && s.last) error.evidence.shown ??= [s.last];
    throw error;
  } finally {
    await s.finish();
  }
}
