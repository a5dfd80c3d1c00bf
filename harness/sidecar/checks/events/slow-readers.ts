import { Inconclusive, NotRun, Violation } from "../../../runner/outcomes.ts";
import { orError } from "../../../runner/waiting.ts";
import { distinctEvents, EVENTS_ARRIVE, emit, fromNow, marker } from "../../steps/events.ts";
import { expectThat, relyingOn } from "../../steps/expect.ts";
import { expectNoLoss, flood, WAKE_AT_MIB } from "../../steps/flood.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import type { Check } from "../check.ts";

/** More than the queue that a sidecar commonly keeps for a client. */
const BURSTS = [1000, 5000];

async function expectBurstsWhole(s: Sidecar): Promise<void> {
  for (const count of BURSTS) {
    const stream = await s.stream(fromNow(s));
    await stream.arrival(await marker(s), 500);
    const burst = distinctEvents(count);
    await emit(s, burst);
    await expectNoLoss(s, "a client that read a burst", stream, burst);
    stream.close();
  }
}

/** A hold-up may have been the machine's, and then the next flood gets through. */
function behindHoldUp({ attempt }: Sidecar): NotRun {
  const reason = "It needs events to get past a stalled client: see events.stalled-reader.";
  return attempt.number === 1 ? new Inconclusive(reason) : new NotRun(reason);
}

const slowReaderCheck = (id: string, run: Check["run"]): Check => ({
  id,
  needs: ["emit"],
  phase: "harmful",
  plain: true,
  extraMs: () => 180_000,
  run,
});

export const SLOW_READER_CHECKS: Check[] = [
  slowReaderCheck("events.no-loss", (s) =>
    relyingOn(EVENTS_ARRIVE, async () => {
      const inBurst = await orError(Violation, expectBurstsWhole(s));
      const { heldUp, lost } = await flood(s);
      if (inBurst) throw new Violation(inBurst.message, { ...inBurst.evidence, others: lost && [lost] });
      if (lost) throw lost;
      if (heldUp) throw behindHoldUp(s);
    }),
  ),
  slowReaderCheck("events.stalled-reader", async (s) => {
    const { heldUp } = await flood(s);
    if (heldUp) throw heldUp;
  }),
  slowReaderCheck("events.drops-stalled-reader", async (s) => {
    const { heldUp, lost, dropped } = await flood(s);
    if (heldUp) throw behindHoldUp(s);
    if (lost && !dropped) throw new NotRun(`It needs events.no-loss to pass first. ${lost.message}`);
    const message = `A client that had not read any of ${WAKE_AT_MIB.at(-1)} MiB was still connected.`;
    expectThat(dropped, message, { shown: [] });
  }),
];
