import type { LiveState, Part } from "ucl-conformance/conversation";
import { client } from "./agent.ts";
import { TextForm } from "./text-form.tsx";

function textOf(part: Part): string {
  if (part.type === "tool-call") return `[${part.call.name}: ${part.call.state}]`;
  return part.type === "text" ? part.text : "";
}

export function Chat({ view, previews }: LiveState) {
  // Synthetic turns are the agent's notes to its model.
  const turns = view.turns.filter(({ origin }) => origin?.kind !== "synthetic");
  return (
    <section>
      <h2>Chat</h2>
      <div role="log">
        <div>
          {turns.map(({ id, role, parts }) => (
            <p key={id} className={role}>
              {parts.map(textOf).join(" ").trim()}
            </p>
          ))}
          {previews.map(({ messageId, blocks }) => (
            <p key={messageId} className="assistant">
              {blocks.flatMap(({ kind, text }) => (kind === "text" ? text : [])).join(" ")}
            </p>
          ))}
        </div>
      </div>
      <TextForm label="Message" button="Send" send={client.sendMessage} />
    </section>
  );
}
