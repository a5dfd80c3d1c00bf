import { ALLOWED } from "../../runner/allowances.ts";
import { type Breaches, clip, show, Violation } from "../../runner/outcomes.ts";
import { CHECKS } from "../checks/index.ts";
import type { HttpOptions } from "../http/client.ts";
import type { EventStream, SseEvent } from "../http/event-stream.ts";
import type { Reply } from "../http/exchange.ts";

const REPLY_RULES = CHECKS.filter(({ everyReply }) => everyReply);
const EVENT_RULES = CHECKS.filter(({ everyEvent }) => everyEvent);
/** The flaws that leave a reply without a result or a code to judge. */
const UNREADABLE = ["envelope.json", "envelope.shape", "envelope.error-codes"];

/** The protocol allows any answer to OPTIONS, and an HTTP library's own to a path that it cannot take. */
function needsNoEnvelope({ request: { request }, status, mediaType }: Reply): boolean {
  if (request.method === "OPTIONS" || request.path === "//") return true;
  return Boolean(request.odd) && status >= 300 && status < 500 && mediaType !== "application/json";
}

/** Holds the traffic of every check to the rules that apply to all of it. */
export class Audit {
  private readonly replyScopes = new Set<string>();
  private readonly eventScopes = new Map(EVENT_RULES.map(({ id }) => [id, new Set<string>()]));
  newestId: bigint | undefined;
  lastConversationId: string | undefined;

  constructor(readonly breaches: Breaches) {}

  /** The scopes that a rule has judged. */
  visitedBy(id: string): string[] {
    return [...(this.eventScopes.get(id) ?? this.replyScopes)].sort();
  }

  hasAnswered(pattern: string, ...statuses: number[]): boolean {
    return statuses.some((status) => this.replyScopes.has(`${pattern} ${status}`));
  }

  observers(during: string, intermittent: boolean): Pick<HttpOptions, "onReply" | "onEvent"> {
    const breach = (id: string, message: string, evidence: Violation["evidence"]) =>
      this.breaches.record(id, new Violation(message, { ...evidence, cause: id, seenDuring: [during], intermittent }));
    const onReply = (reply: Reply, token: string) => {
      const exempt = needsNoEnvelope(reply);
      this.replyScopes.add(reply.scope);
      for (const { id, everyReply } of exempt ? REPLY_RULES.filter(({ id }) => id === "auth.no-leak") : REPLY_RULES) {
        const problem = everyReply?.(reply, token);
        if (!problem) continue;
        if (UNREADABLE.includes(id)) reply.flaw ??= id;
        breach(id, `The reply to ${clip(reply.request.label, 200)} ${problem}.`, {
          shown: [reply],
          scope: reply.scope,
        });
      }
    };
    const onEvent = (event: SseEvent, stream: EventStream) => {
      if (stream.head.request.route !== "GET /events") {
        this.lastConversationId = event.id || this.lastConversationId;
        return;
      }
      const { number } = event;
      if (number !== undefined && number > (this.newestId ?? number - 1n)) this.newestId = number;
      for (const { id, everyEvent } of EVENT_RULES) {
        const scope = everyEvent?.scope(event, stream) ?? "";
        this.eventScopes.get(id)?.add(scope);
        const problem = !this.breaches.has(id, scope) && everyEvent?.problem(event, stream);
        if (!problem) continue;
        const reliesOn = everyEvent?.reliesOn?.[scope];
        const message = `${event.name ? `The event ${show(event.name)}` : "An event"} ${problem}.`;
        breach(id, message, {
          actual: clip(event.data, 300),
          shown: [stream],
          scope,
          reliesOn,
          span: [event.arrivedAt - ALLOWED.lastWords, event.arrivedAt],
        });
      }
    };
    return { onReply, onEvent };
  }
}
