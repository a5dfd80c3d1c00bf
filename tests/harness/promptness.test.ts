// A delay that the spec allows must not be taken for a missing flush, nor the other way round.

import { expect, test } from "vitest";
import { flushedOnABeat } from "../subjects/variant/changes.ts";
import { HEARTBEAT_MS } from "../subjects/variant/start.ts";
import { later, world } from "../subjects/world.ts";
import { checkVariant, idsWith } from "../support/sidecars.ts";

const only = ["events.progress-live", "events.prompt", "replay.prompt"];

/** Whatever is written first opens a batch, so nearly every event arrives together with a heartbeat. */
const inBatches = (ms) => ({
  "streams.open": (open) => (wire, req) => {
    const stream = open(wire, req);
    const [batch, { write }] = [[], stream];
    stream.write = (text) => batch.push(text) === 1 && later(ms, () => write(batch.splice(0).join("")));
    return stream;
  },
});

const oneTimerForAllStreams = {
  "streams.heartbeat": () => (stream) => {
    const untilNext = () => HEARTBEAT_MS - (world.clock.now() % HEARTBEAT_MS);
    const beat = () => {
      stream.write(": ping\n\n");
      stop = later(untilNext() < 10 ? HEARTBEAT_MS : untilNext(), beat);
    };
    let stop = later(untilNext(), beat);
    return () => stop();
  },
};

test.for([60, 120, 250])("a sidecar that writes in batches of %i ms is prompt", async (ms) => {
  const report = await checkVariant({ parts: [inBatches(ms), oneTimerForAllStreams] }, { only });
  expect(idsWith("pass", report).sort()).toEqual(only);
});

test.for(only)("%s catches a sidecar that one timer flushes for all streams", async (id) => {
  const { checks } = await checkVariant({ parts: [flushedOnABeat(() => true), oneTimerForAllStreams] }, { only: [id] });
  expect(checks[0].message).toContain("arrived only with the next heartbeat");
});
