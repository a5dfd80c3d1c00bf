import type { ComponentChildren } from "preact";
import { UclError } from "../../../client/index.ts";
import { facts } from "./format.ts";
import { Icon, type IconName } from "./icon.tsx";
import type { Connection } from "./use-follow.ts";

export type Tone = "neutral" | "good" | "warn" | "bad" | "info";

/** The ref for an answer that may appear out of sight. */
export const reveal = (element: Element | null) => void element?.scrollIntoView({ block: "nearest" });

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge tinted ${tone}`}>{children}</span>;
}

export function Problem({ error, reveals }: { error: Error | undefined; reveals?: boolean }) {
  if (!error) return null;
  return (
    <p key={error} ref={reveals ? reveal : undefined} class="problem tinted bad" role="alert">
      {error instanceof UclError && <code>{facts(error.status, error.code)}</code>} {error.message}
    </p>
  );
}

/** Shows nothing without a text. */
export function Banner(props: {
  tone: Tone;
  role?: "alert" | "status" | "note";
  title: string;
  text?: string | false;
}) {
  if (!props.text) return null;
  return (
    <p class={`banner tinted ${props.tone}`} role={props.role ?? "alert"}>
      <strong>{props.title}</strong> {props.text}
    </p>
  );
}

/** The top of a view. With a `connection`, it also says why the view is not live. */
export function Toolbar(props: { title: string; connection?: Connection; children: ComponentChildren }) {
  const { title, connection = { state: "open" }, children } = props;
  const state = connection.state === "retrying" ? "Reconnecting." : "This view is not live.";
  return (
    <>
      <header class="toolbar row wraps">
        <h1>{title}</h1>
        {children}
      </header>
      <Banner tone="warn" role="status" title={state} text={"error" in connection && connection.error.message} />
    </>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p class="muted">{children}</p>
    </div>
  );
}
