import { clip, show, Violation } from "../../runner/outcomes.ts";
import { CHECKS } from "../checks/index.ts";
import type { WireOptions } from "../wire/wire.ts";

const REPLY_RULES = CHECKS.filter(({ everyReply }) => everyReply);
const EVENT_RULES = CHECKS.filter(({ everyEvent }) => everyEvent);
/** The flaws that leave a reply without a result or a code to judge. */
const UNREADABLE = ["envelope.json", "envelope.shape", "envelope.error-codes"];

export interface Sighting {
  violation: Violation;
  /** The check whose traffic showed it. */
  during: string;
}

/** Holds the traffic of every check to the rules that apply to all of it, and keeps the first breach of each. */
export class Audit {
  readonly sightings = new Map<string, Sighting>();

  record(id: string, during: string, violation: Violation): void {
    if (!this.sightings.has(id)) this.sightings.set(id, { violation, during });
  }

  observers(during: string): Pick<WireOptions, "onReply" | "onEvent"> {
    return {
      onReply: (reply, token) => {
        // The protocol allows any answer to these.
        if (reply.request.method === "OPTIONS" || reply.request.route === "GET //") return;
        for (const { id, everyReply } of REPLY_RULES) {
          const problem = everyReply?.(reply, token);
          if (!problem) continue;
          if (UNREADABLE.includes(id)) reply.flaw ??= id;
          const message = `The reply to ${reply.request.label} ${problem}.`;
          this.record(id, during, new Violation(message, { shown: [reply], cause: id }));
        }
      },
      onEvent: (event, stream) => {
        if (stream.head.request.route !== "GET /events") return;
        for (const { id, everyEvent } of EVENT_RULES) {
          const problem = !this.sightings.has(id) && everyEvent?.(event, stream);
          if (!problem) continue;
          const message = `${event.name ? `The event ${show(event.name)}` : "An event"} ${problem}.`;
          this.record(
            id,
            during,
            new Violation(message, { actual: clip(event.data, 300), shown: [stream], cause: id }),
          );
        }
      },
    };
  }
}
