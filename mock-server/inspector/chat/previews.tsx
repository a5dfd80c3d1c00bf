import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { StreamPreview } from "../../../specs/conversation/index.ts";

/** Previews change with every word. In a context they redraw only themselves, and not the turns around them. */
export const PreviewsContext = createContext<StreamPreview[]>([]);

/** What is being written by the subagent of one tool call, or with `null` by the main agent. */
export function Previews({ of }: { of: string | null }) {
  const previews = useContext(PreviewsContext).filter(({ parentToolUseId }) => parentToolUseId === of);
  return previews.map(({ messageId, blocks }) => (
    <div key={messageId} class="preview stack tight" aria-busy="true">
      {blocks.map(({ index, kind, text }) => (
        <p key={index} class={kind === "reasoning" ? "prose muted nested" : "prose"}>
          {text}
        </p>
      ))}
    </div>
  ));
}
