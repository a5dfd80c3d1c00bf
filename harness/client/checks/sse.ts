import { RETAINED_BYTES } from "../../../specs/protocol/constants.ts";
import { ALLOWED } from "../../runner/allowances.ts";
import { Violation } from "../../runner/outcomes.ts";
import type { Break, Opening } from "../sidecar/feed.ts";
import { bytesOf, type Form, nameOf, type SseEvent } from "../sidecar/forms.ts";
import { breakStream } from "../steps/breaks.ts";
import { expectAll, openStream, owe, send, sendCut } from "../steps/events.ts";
import { invoked, listedNames, nameFor, news, notice, progress, several } from "../steps/payloads.ts";
import type { Session } from "../steps/session.ts";
import { expectFresh } from "../steps/state.ts";
import { AWKWARD_TEXTS, AWKWARD_VALUES, textOf } from "../steps/values.ts";
import { type Check, casesFor, fromStart, RARE_HEARTBEAT_MS, RESUMING, STREAM, type Story } from "./check.ts";

const BOM = Buffer.from("\ufeff");
const PADDING = Buffer.from(`:${" ".repeat(1021)}\n\n`.repeat(128));

/** The second plain event ends whatever a client that misreads the others has made of the first. */
async function sendAndExpect(s: Session, events: SseEvent[], what?: string): Promise<void> {
  send(s, ...events, progress(s));
  await expectAll(s, what);
}

const inForms = (...forms: Form[]) =>
  casesFor(Object.fromEntries(forms.map((form) => [form, form])), (s, form) =>
    sendAndExpect(s, several(s, 2, form), `events with ${form}`),
  );

async function sendInTwo(s: Session, event: SseEvent, cutAt: (bytes: Buffer) => number, readMs?: number) {
  const sendRest = await sendCut(s, event, cutAt, readMs);
  sendRest();
  if (s.topic === "events") return;
  send(s, progress(s));
  await expectFresh(s, "after an event that came in two chunks");
}

const named =
  (...names: string[]): Story =>
  (s) =>
    sendAndExpect(
      s,
      names.map((name) => ({ name: nameFor(s, name), data: { number: s.unique() } })),
      `events named ${names.join(", ")}`,
    );

/** Tells an event that is stuck in a buffer from one that is lost. */
async function explainSilence(s: Session, error: unknown): Promise<never> {
  const due = s.app.events.next;
  if (!(error instanceof Violation && error.evidence.allowedMs && due)) throw error;
  s.timeline.note("sidecar", "sends 128 kB of comments");
  s.sidecar.events.write(PADDING);
  if (!(await s.within(ALLOWED.prompt, () => s.app.events.next !== due))) throw error;
  throw error.with({}, `The client held ${nameOf(due)} back until more bytes came.`);
}

/** The mark spoils the first line for a client that keeps it, so that line is the one that an event cannot lack. */
const afterBom =
  (cut: number): Story =>
  async (s) => {
    await openStream(s);
    const stored = s.sidecar.events.store([news(s, undefined, "data first")]);
    owe(s, stored);
    const bytes = Buffer.concat([BOM, ...stored.map(bytesOf)]);
    const sendRest = s.sidecar.events.sendUpTo(bytes, cut, `a byte order mark and ${stored.map(nameOf)}`);
    await s.pause(100 + (s.client?.startMs ?? 0) / 4);
    sendRest();
    await expectAll(s, "a byte order mark");
  };

const openedAs = (opening: Opening) =>
  fromStart(async (s) => {
    s.sidecar.events.opening = opening;
    await openStream(s);
    await expectAll(s);
    await expectAll(s);
  });

const cutOff =
  (how: Break, cutAt: (bytes: Buffer) => number): Story =>
  async (s) => {
    await sendCut(s, news(s), cutAt);
    await breakStream(s, how);
    await expectAll(s);
  };

export const SSE_CHECKS: Check[] = [
  {
    id: "sse.delivers",
    about: ["events"],
    heartbeatMs: RARE_HEARTBEAT_MS,
    cases: {
      "plain events": fromStart(async (s) => {
        await openStream(s);
        for (let count = 0; count < 3; count++) await expectAll(s).catch((error) => explainSilence(s, error));
      }),
    },
  },
  {
    id: "sse.line-endings",
    about: STREAM,
    cases: {
      ...inForms("CRLF", "CR", "mixed line endings"),
      "a cut between CR and LF": {
        reliesOn: ["sse.chunks"],
        async story(s) {
          for (const next of ["\nevent:", "\ndata:", "\n\r\n"])
            await sendInTwo(s, news(s, undefined, "CRLF"), (bytes) => bytes.indexOf(next));
          await sendInTwo(s, news(s, undefined, "CRLF"), (bytes) => bytes.length - 1);
          await sendAndExpect(s, []);
        },
      },
    },
  },
  {
    id: "sse.bom",
    about: STREAM,
    heartbeatMs: RARE_HEARTBEAT_MS,
    reliesOn: ["sse.fields"],
    cases: {
      "the first stream": fromStart(afterBom(BOM.length + 10), { reliesOn: ["sse.chunks"] }),
      "a later stream": {
        reliesOn: RESUMING,
        async story(s) {
          s.sidecar.events.opening = { first: BOM };
          await breakStream(s, "end", () => send(s, news(s, undefined, "data first")));
          await expectAll(s);
        },
      },
      "a cut inside the mark": fromStart(afterBom(1), { reliesOn: ["sse.chunks"] }),
    },
  },
  {
    id: "sse.fields",
    about: STREAM,
    cases: inForms(
      "no space after the colon",
      "several data lines",
      "empty data lines",
      "data first",
      "a retry field",
      "unknown fields",
    ),
  },
  {
    id: "sse.comments",
    about: STREAM,
    cases: inForms("comments before it", "comments inside it", "empty lines before it"),
  },
  {
    id: "sse.chunks",
    about: STREAM,
    cases: {
      async "at each byte"(s) {
        const short = () => ({ name: nameFor(s, "tool.progress"), data: { partial: s.unique() } });
        // In the state each cut costs a change, which a client may take seconds to show.
        const [event, step] = s.topic === "state" ? [() => news(s), 15] : [short, 1];
        for (let cut = 1; cut < bytesOf({ ...event(), id: s.sidecar.events.nextId }).length; cut += step)
          await sendInTwo(s, event(), () => cut, 50);
        await sendInTwo(s, event(), (bytes) => bytes.length - 1);
        await sendAndExpect(s, []);
      },
      "inside a character": {
        reliesOn: ["sse.payloads"],
        async story(s) {
          for (const character of "é日😀") {
            for (let inside = 1; inside < Buffer.byteLength(character); inside++)
              await sendInTwo(s, news(s, character), (bytes) => bytes.indexOf(character) + inside);
          }
          await sendAndExpect(s, []);
        },
      },
    },
  },
  {
    id: "sse.http",
    about: STREAM,
    cases: {
      "a type with a charset": openedAs({ type: "text/event-stream; charset=utf-8" }),
      "a body with no chunks": openedAs({ unchunked: true }),
    },
  },
  {
    id: "sse.large",
    about: STREAM,
    reliesOn: ["sse.chunks", "sse.payloads"],
    cases: casesFor({ "70 kB": 70_000, "1.5 MB": 1_500_000, "nearly 2 MiB": RETAINED_BYTES - 1024 }, (s, bytes) =>
      sendAndExpect(s, [progress(s, textOf(bytes))], "a large event"),
    ),
  },
  {
    id: "sse.burst",
    about: STREAM,
    reliesOn: ["sse.chunks"],
    cases: { "3,000 events": (s) => sendAndExpect(s, several(s, 3000), "a burst") },
  },
  {
    id: "sse.names",
    about: STREAM,
    cases: {
      "the protocol's names": (s) => sendAndExpect(s, [notice(s), invoked(s)]),
      // A page may take the data of pi's events for the new state.
      "unknown names": { needs: "events", story: named("todo.updated", "acme.future-event", "message") },
      "unusual names": named("Acme:Build Done", "data", "constructor", "__proto__"),
      "the names that it lists": {
        needs: "events",
        story: (s) => named(...listedNames(s).map((name) => name.replaceAll("*", "started")))(s),
      },
    },
  },
  {
    id: "sse.payloads",
    about: STREAM,
    cases: {
      "awkward text": (s) =>
        sendAndExpect(
          s,
          AWKWARD_TEXTS.map((text) => progress(s, text)),
        ),
      "awkward values": (s) => sendAndExpect(s, [progress(s, undefined, undefined, AWKWARD_VALUES)]),
      "data that is no object": {
        needs: "events",
        reliesOn: ["sse.names"],
        story: (s) =>
          sendAndExpect(
            s,
            [null, false, 0, "", [], "text", '{"a":1}', [1]].map((data) => ({
              name: nameFor(s, "goal.changed"),
              data,
            })),
          ),
      },
      "equal events": (s) => sendAndExpect(s, Array(3).fill(progress(s))),
    },
  },
  {
    id: "sse.unfinished",
    about: STREAM,
    reliesOn: [...RESUMING, "sse.chunks"],
    cases: {
      "after its id": cutOff("drop", (bytes) => bytes.indexOf("event:")),
      "inside its data": cutOff("end", (bytes) => bytes.length - 10),
      async "before its empty line"(s) {
        // It is not in the log, so a client cannot be right by handing it over early and resuming after it.
        const event = { ...progress(s), id: s.sidecar.events.nextId };
        s.sidecar.events.sendUpTo(bytesOf(event), bytesOf(event).length - 1, nameOf(event));
        await breakStream(s, "end");
        await expectAll(s);
      },
    },
  },
];
