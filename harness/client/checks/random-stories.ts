import fc, { type Arbitrary } from "fast-check";
import { BREAKS, type Break } from "../sidecar/feed.ts";
import { FORM_NAMES, type Form } from "../sidecar/forms.ts";
import { awaitNewStream, breakStream, failNextTry, restart, SERVER_ERRORS } from "../steps/breaks.ts";
import { expectAll, send, sendCut, sendMissable } from "../steps/events.ts";
import { news, several } from "../steps/payloads.ts";
import type { Session } from "../steps/session.ts";
import type { Story } from "./check.ts";

/** Something that happens to the stream. It shrinks towards the plainest of its kind. */
interface Step {
  told: string;
  play(s: Session): unknown;
}

const form = fc.constantFrom<Form>(...FORM_NAMES);
const count = fc.integer({ min: 0, max: 3 });
const how = fc.constantFrom(...(Object.keys(BREAKS) as Break[]));
const percent = fc.integer({ min: 1, max: 99 });

const written = (form: Form) => (form === "plain" ? "" : `, with ${form}`);
const meanwhile = (count: number) => (count > 0 ? `, and send ${count} while the client is away` : "");
const sendSome = (s: Session, count: number) => () => count > 0 && send(s, ...several(s, count));
const sendPart = (s: Session, percent: number, form: Form) =>
  sendCut(s, news(s, "né 日本語 😀", form), (bytes) => Math.floor((bytes.length * percent) / 100));

const step: Arbitrary<Step> = fc.oneof(
  fc.tuple(count, form).map(
    ([more, form]): Step => ({
      told: `send ${1 + more}${written(form)}`,
      play: (s) => send(s, ...several(s, 1 + more, form)),
    }),
  ),
  fc.tuple(percent, form).map(
    ([at, form]): Step => ({
      told: `send one in two chunks, cut at ${at}%${written(form)}`,
      play: async (s) => (await sendPart(s, at, form))(),
    }),
  ),
  fc.tuple(how, count).map(
    ([how, count]): Step => ({
      told: `${how} the stream${meanwhile(count)}`,
      play: (s) => breakStream(s, how, sendSome(s, count)),
    }),
  ),
  fc.tuple(how, percent, form).map(
    ([how, at, form]): Step => ({
      told: `${how} the stream ${at}% into an event${written(form)}`,
      play: (s) => sendPart(s, at, form).then(() => breakStream(s, how)),
    }),
  ),
  count.map(
    (count): Step => ({
      told: `end the stream and answer one try with 503${meanwhile(count)}`,
      play: (s) => failNextTry(s, SERVER_ERRORS[503], sendSome(s, count)),
    }),
  ),
  fc.tuple(fc.constantFrom("graceful", "crash"), fc.constantFrom("all", "none"), count).map(
    ([how, replay, count]): Step => ({
      told: `restart${how === "crash" ? " after a crash" : ""}${meanwhile(count)}; an unknown id gets ${replay} of the log`,
      // What the old sidecar has not delivered is gone, and only a live event shows a client where the new log stands.
      async play(s) {
        await expectAll(s);
        s.sidecar.events.replayForUnknownId = replay;
        await awaitNewStream(s, "a restart", () => {
          restart(s, how);
          if (count > 0) sendMissable(s, ...several(s, count));
        });
        await expectAll(s);
      },
    }),
  ),
);

export const randomStory: Arbitrary<{ told: string; story: Story }> = fc
  .array(step, { maxLength: 8, size: "max" })
  // With a least length, fast-check would never drop the last step.
  .filter((steps) => steps.length > 0)
  .map((steps) => ({
    told: steps.map(({ told }, index) => `${index + 1}. ${told}`).join("\n"),
    async story(s) {
      for (const step of steps) await step.play(s);
      await expectAll(s);
    },
  }));
