// The one rule for whether a failure counts. docs/architecture.md tells it in words.
import { type Tried, tryOnce } from "./attempt.ts";
import { asRace, ofVariations } from "./diagnosis.ts";
import { NotRun, type Outcome, violationIn } from "./outcomes.ts";
import { Room } from "./room.ts";
import type { Round, Stage, Task, Variation } from "./suite.ts";

type Listener = { started(id: string): void; ended(id: string, outcome: Outcome): void };

/** Gives each check its first try. Those whose failure does not count yet then get their second, one at a time. */
export async function runStage(stage: Stage, round: Round, listener: Listener): Promise<void> {
  const room = new Room(stage.atOnce, stage.room);
  const unsettled: { task: Task; first: Tried; firstMs: number }[] = [];
  const faults: unknown[] = [];
  /** For each check, those whose first tries overlapped with its own. */
  const [company, running] = [new Map<string, Set<string>>(), new Set<string>()];
  function end({ id }: Task, outcome: Outcome, ms: number): void {
    round.signal.throwIfAborted();
    listener.ended(id, { ...outcome, durationMs: Math.round(ms) });
  }

  async function tryFirst(task: Task): Promise<void> {
    if (faults.length > 0) return;
    listener.started(task.id);
    const { variations = [] } = task;
    const elapsed = round.time.stopwatch();
    company.set(task.id, new Set(running.add(task.id)));
    for (const id of running) company.get(id)?.add(task.id);
    const first = await tryOnce(task, { isSecond: false, variations, room }, round);
    running.delete(task.id);
    if (first.isInDoubt || (violationIn(first.outcome) && variations.length > 0)) {
      unsettled.push({ task, first, firstMs: elapsed() });
    } else end(task, first.outcome, elapsed());
  }

  async function trySecond(task: Task, first: Tried): Promise<Outcome> {
    const tryWith = async (variations: readonly Variation[]) =>
      (await tryOnce(task, { isSecond: true, variations, room }, round)).outcome;
    const violation = violationIn(first.outcome);
    const counts = violation && !first.isInDoubt;
    if (counts && isConfirmed(violation.evidence.cause, round)) return first.outcome;
    const second = await tryWith([]);
    // Of a failure that counts, only the name is open. A subject that it wore out has no more to say.
    if (second.problem || !violation) return counts && second.problem instanceof NotRun ? first.outcome : second;
    return (
      (await ofVariations(task, tryWith, round.breaches)) ?? (counts ? asRace(violation, company.get(task.id)) : second)
    );
  }

  // After a fault of our own, the checks that are running still have to clean up.
  const firstTry = (task: Task) => tryFirst(task).catch((fault) => faults.push(fault));
  await Promise.all(stage.tasks.map((task) => room.take(task.weight ?? 0, () => firstTry(task))));
  if (faults.length > 0) throw faults[0];
  for (const { task, first, firstMs } of unsettled) {
    const elapsed = round.time.stopwatch();
    end(task, await trySecond(task, first), firstMs + elapsed());
  }
}

/** Whether another check has already failed, steadily, from that cause. */
function isConfirmed(cause: string | undefined, { outcomes }: Round): boolean {
  const known = [...outcomes.values()].map((outcome) => violationIn(outcome)?.evidence);
  return cause !== undefined && known.some((evidence) => evidence?.cause === cause && !evidence.intermittent);
}
