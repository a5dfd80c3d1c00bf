import type { ComponentChildren, InputHTMLAttributes, TargetedKeyboardEvent } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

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

type InputProps = Omit<InputHTMLAttributes<HTMLInputElement>, "onChange"> & {
  label?: string;
  onChange: (value: string) => void;
};

/** A box for one line. Its label is out of sight, and stands in for a placeholder. */
export function Input({ label, onChange, ...props }: InputProps) {
  const box = { "aria-label": label, placeholder: label, ...props } as InputHTMLAttributes<HTMLInputElement>;
  return <input {...box} onInput={(event) => onChange(event.currentTarget.value)} />;
}

export function LabelledInput({ label, ...props }: InputProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <Input id={id} {...props} />
    </div>
  );
}

interface TextProps {
  value: string;
  onChange: (value: string) => void;
  /** Enter then starts a new line, and Ctrl+Enter submits. In plain text Enter submits, and Shift+Enter does not. */
  code?: boolean;
  id?: string;
  required?: boolean;
  placeholder?: string;
  "aria-label"?: string;
}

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
