import { useMemo } from "preact/hooks";
import type { SystemNotice, Turn } from "../../../specs/conversation/index.ts";
import { brief, count, duration, facts } from "../ui/format.ts";
import { OrJson } from "../ui/json.tsx";
import { PartView, ToolCard } from "./part.tsx";
import { Previews } from "./previews.tsx";

type Item = Turn | SystemNotice;

/** A notice with no readable time goes last. */
const timeOf = ({ at }: SystemNotice) => (Number.isNaN(Date.parse(at)) ? Number.MAX_VALUE : Date.parse(at));

/** The turns to show, in the reducer's order, with each notice before the first turn that is newer. */
export function inOrder(turns: Turn[], notices: SystemNotice[] = []): Item[] {
  const items: Item[] = [];
  // The reducer leaves an updated notice in its old place, so the list is not in the order of time.
  const waiting = notices.toSorted((a, b) => timeOf(a) - timeOf(b)).reverse();
  for (const turn of turns) {
    const time = Date.parse(turn.timestamp ?? "");
    while (Date.parse(waiting.at(-1)?.at ?? "") < time) items.push(...waiting.splice(-1));
    if (turn.origin?.kind !== "synthetic") items.push(turn);
  }
  return items.concat(waiting.reverse());
}

export function Transcript({ items }: { items: Item[] }) {
  return items.map((item) => <Entry key={`${"role" in item ? "turn" : "notice"} ${item.id}`} item={item} />);
}

/** The reducer keeps the identity of a turn that has not changed, so that is all the memo needs. */
function Entry({ item }: { item: Item }) {
  return useMemo(
    () => <OrJson value={item}>{"role" in item ? <TurnView turn={item} /> : <Notice notice={item} />}</OrJson>,
    [item],
  );
}

function TurnView({ turn: { role, origin, parts } }: { turn: Turn }) {
  const isUsual = origin.kind === "user-input" || origin.kind === "replay";
  return (
    <article class={`turn ${role} stack tight`} aria-label={role}>
      {role === "user" && !isUsual && (
        <span class="caption">{origin.kind.replace("subagent-", "").replace("-", " ")}</span>
      )}
      {parts.map((part) =>
        part.type === "tool-call" ? (
          <ToolCard call={part.call}>
            <Transcript items={inOrder(part.call.subagent?.transcript ?? [])} />
            <Previews of={part.call.toolCallId} />
          </ToolCard>
        ) : (
          <PartView part={part} />
        ),
      )}
    </article>
  );
}

function wording(notice: SystemNotice): string {
  switch (notice.kind) {
    case "rate-limit":
      return facts("Rate limit reached", brief(notice.info));
    case "api-retry":
      return facts(`Retry ${notice.attempt} of ${notice.maxRetries} in ${duration(notice.delayMs)}`, notice.error);
    case "compact":
      return "Context compacted";
    case "model-change":
      return `Model changed ${notice.prev ? `from ${notice.prev} ` : ""}to ${notice.model}`;
    case "hook":
      return facts(`Hook ${notice.hookName} on ${notice.event}`, notice.outcome ?? notice.status, notice.output);
    case "session-state":
      return `Session state: ${notice.state}`;
    case "files-persisted":
      return facts(
        `${count(notice.files.length, "file")} saved`,
        ...notice.failed.map((file) => `${file.filename}: ${file.error}`),
      );
    case "elicitation":
      return `${notice.server} asks for input`;
  }
}

function Notice({ notice }: { notice: SystemNotice }) {
  return (
    <p class="notice row hint" role="note">
      {wording(notice)}
    </p>
  );
}
