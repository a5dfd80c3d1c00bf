import type { ToolCall } from "../../specs/conversation/index.ts";
import { type CallAt, type Fields, quoted, type TurnAt } from "./fields.ts";
import type { Place } from "./findings.ts";

const ACTIVE: unknown[] = ["pending", "running"] satisfies ToolCall["state"][];
const FINISHED: unknown[] = ["success", "error", "approval-denied"] satisfies ToolCall["state"][];
const PROVIDERS: unknown[] = ["claude-code", "openclaw", "codex", "hermes"] satisfies ToolCall["provider"][];

const about = (id: string) => `call ${quoted(id)}`;

/** A call as the last version of a turn shows it. */
interface Card {
  id: string;
  key: string;
  state: unknown;
  place: Place;
  activeSinceRun?: number;
}

/** What all versions of a call so far have shown. */
interface History {
  /** While it is pending or running, the run in which it became so. */
  activeSinceRun?: number;
  finishedAt?: Place;
  lackedInput?: boolean;
}

/** The rules on the tool calls of one conversation. */
export class Calls {
  /** For each turn id: the cards of that turn, and of each turn nested in it. */
  readonly #cards = new Map<string, Card[][]>();
  readonly #history = new Map<string, History>();
  /** Those that are known, or have been reported. */
  readonly #providers = new Set(PROVIDERS);

  /** Takes a version of a turn. `run` numbers the run that it belongs to, from 0. */
  upsert(turnId: string, turns: TurnAt[], run: number): void {
    const cards = turns
      .filter(({ calls }) => calls.length > 0)
      .map(({ calls }) => calls.map((call) => this.#follow(call, run)));
    if (cards.length > 0) this.#cards.set(turnId, cards);
    else this.#cards.delete(turnId);
  }

  end(runsEnded: number): void {
    const firstCards = new Map<string, Card>();
    for (const cards of [...this.#cards.values()].flat()) {
      for (const { id, key, state, place, activeSinceRun = Infinity } of cards) {
        const first = firstCards.get(key);
        if (first) {
          const message = `${quoted(id)} also stands in another turn, at line ${first.place.line}`;
          place.at("toolCallId").breaks("stream.duplicate-call", message, about(id));
        }
        if (activeSinceRun < runsEnded) {
          const message = `call ${quoted(id)} is still ${state}, though its run has ended`;
          place.at("state").breaks("stream.unfinished-call", message, about(id));
        }
      }
      for (const card of cards) if (!firstCards.has(card.key)) firstCards.set(card.key, card);
    }
  }

  #follow({ id, key, call, place }: CallAt, run: number): Card {
    const { state } = call;
    const history = this.#history.get(key) ?? {};
    this.#history.set(key, history);
    this.#checkFields(id, call, place, history);
    history.activeSinceRun = ACTIVE.includes(state) ? (history.activeSinceRun ?? run) : undefined;
    if (FINISHED.includes(state)) history.finishedAt ??= place;
    else if (history.finishedAt && ACTIVE.includes(state)) {
      const message = `call ${quoted(id)} is ${state} again, after it finished at line ${history.finishedAt.line}`;
      place.at("state").breaks("stream.restarted-call", message, about(id));
      history.finishedAt = undefined;
    }
    return { id, key, state, place, activeSinceRun: history.activeSinceRun };
  }

  #checkFields(id: string, { input, provider }: Fields, place: Place, history: History): void {
    if (input === undefined && !history.lackedInput) {
      history.lackedInput = true;
      place.at("input").breaks("stream.call-input", `is missing in call ${quoted(id)}`);
    }
    if (typeof provider === "string" && !this.#providers.has(provider)) {
      this.#providers.add(provider);
      const message = `${quoted(provider)} is not in the contract`;
      place.at("provider").breaks("stream.known-provider", message, `provider ${quoted(provider)}`);
    }
  }
}
