import type { ComponentChildren } from "preact";
import { UclError } from "../../../client/index.ts";
import { facts } from "./format.ts";
import { Icon, type IconName } from "./icon.tsx";
import type { Connection } from "./use-follow.ts";

export type Tone = "neutral" | "good" | "warn" | "bad" | "info";

/** The ref for an answer that may appear out of sight. */
export const reveal = (element: Element | null) => void element?.scrollIntoView({ block: "nearest" });

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Problem({ error, reveals }: { error: Error | undefined; reveals?: boolean }) {
  if (!error) return null;
  return (
    <p key={error} ref={reveals ? reveal : undefined} class="problem" role="alert">
      {error instanceof UclError && <code>{facts(error.status, error.code)}</code>} {error.message}
    </p>
  );
}

/** Shows nothing without a text. */
export function Banner({ tone, title, text }: { tone: Tone; title: string; text: string | false | undefined }) {
  if (!text) return null;
  return (
    <p class={`banner ${tone}`} role="alert">
      <strong>{title}</strong> {text}
    </p>
  );
}

/** Says why a view is not live. */
export function StreamProblem({ connection }: { connection: Connection }) {
  if (!("error" in connection)) return null;
  return (
    <p class="banner warn" role="status">
      <strong>{connection.state === "retrying" ? "Reconnecting." : "This view is not live."}</strong>{" "}
      {connection.error.message}
    </p>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}
