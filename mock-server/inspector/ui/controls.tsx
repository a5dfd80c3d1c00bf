import type { ComponentChildren, JSX, TargetedKeyboardEvent } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "./icon.tsx";

type Tags = JSX.IntrinsicElements;

interface FormProps {
  label: string;
  class?: string;
  /** For a form that a person has just asked for. */
  takesFocus?: boolean;
  onSubmit: () => void;
  children: ComponentChildren;
}

export function Form({ label, onSubmit, takesFocus, class: className = "stack", children }: FormProps) {
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    if (takesFocus) form.current?.querySelector<HTMLElement>("input, textarea")?.focus();
  }, []);
  const submit = (event: Event) => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form ref={form} aria-label={label} class={className} onSubmit={submit}>
      {children}
    </form>
  );
}

type ButtonProps = Tags["button"] & { label: string; icon?: IconName };

/** An icon takes the place of the label, which is then its tooltip. */
export function Button({ label, icon, ...props }: ButtonProps) {
  return (
    <button type="button" {...(icon && { class: "quiet", title: label, "aria-label": label })} {...props}>
      {icon ? <Icon name={icon} /> : label}
    </button>
  );
}

/** A control's attributes, with an `onChange` that is given the new text. */
type Editable<Tag extends keyof Tags> = Omit<Tags[Tag], "onChange"> & { onChange: (value: string) => void };

export function Select({ onChange, ...props }: Editable<"select">) {
  const box = props as Tags["select"];
  return <select {...box} onChange={(event) => onChange(event.currentTarget.value)} />;
}

type InputProps = Editable<"input"> & { label?: string };

/** A box for one line. Its label is out of sight, and stands in for a placeholder. */
export function Input({ label, onChange, ...props }: InputProps) {
  const box = { "aria-label": label, placeholder: label, ...props } as Tags["input"];
  return <input {...box} onInput={(event) => onChange(event.currentTarget.value)} />;
}

export function LabelledInput({ label, ...props }: InputProps) {
  const id = useId();
  return (
    <label class="field" for={id}>
      {label} <Input id={id} {...props} />
    </label>
  );
}

/** In `code`, Enter starts a new line and Ctrl+Enter submits. In plain text Enter submits, and Shift+Enter does not. */
type TextProps = Editable<"textarea"> & { code?: boolean };

/** A text box that grows with its text. */
export function Text({ onChange, code = false, ...props }: TextProps) {
  function submitOnEnter(event: TargetedKeyboardEvent<HTMLTextAreaElement>) {
    const submits = code ? event.ctrlKey || event.metaKey : !event.shiftKey;
    if (event.key !== "Enter" || event.isComposing || !submits) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }
  return (
    <textarea
      {...props}
      class={code ? "code" : undefined}
      rows={code ? 8 : 1}
      spellcheck={false}
      onInput={(event) => onChange(event.currentTarget.value)}
      onKeyDown={submitOnEnter}
    />
  );
}
