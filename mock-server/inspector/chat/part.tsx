import type { Part } from "../../../specs/conversation/index.ts";
import { duration, facts } from "../ui/format.ts";
import { FoldedJson } from "../ui/json.tsx";

export function PartView({ part }: { part: Exclude<Part, { type: "tool-call" }> }) {
  switch (part.type) {
    case "text":
      return (
        <>
          <p class="prose">{part.text}</p>
          {part.citations?.map(({ title, quote, url }) => (
            <Reference kind="Citation" title={facts(title, quote && `“${quote}”`)} url={url} />
          ))}
        </>
      );
    case "reasoning":
      if (!part.text) return <p class="hint">Reasoning {part.redacted ? "redacted" : "left empty"}</p>;
      return (
        <details open>
          <summary>{facts("Reasoning", part.durationMs && duration(part.durationMs))}</summary>
          <p class="prose reasoning nested">{part.text}</p>
        </details>
      );
    case "file":
      return <Reference kind="File" title={facts(part.filename, part.mediaType)} url={part.url} />;
    case "source-url":
      return <Reference kind="Source" title={part.title} url={part.url} />;
    case "source-document":
      return <Reference kind="Source" title={facts(part.title, part.mediaType)} />;
    case "data":
      return <FoldedJson title={`Data: ${part.name}`} value={part.data} />;
  }
}

/** The URL comes from an agent, so it is never loaded, and is a link only if it leads to a web page. */
function Reference({ kind, title, url = "" }: { kind: string; title?: string; url?: string }) {
  const text = title || url;
  return (
    <p class="reference row">
      <span class="caption">{kind}</span>
      {/^https?:\/\//i.test(url) ? (
        <a class="clipped" href={url} target="_blank" rel="noreferrer">
          {text}
        </a>
      ) : (
        <span class="clipped">{text}</span>
      )}
    </p>
  );
}
