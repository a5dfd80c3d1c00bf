import { type SyntheticEvent, useState } from "react";
import { useRequest } from "./use-request.ts";

/** One field and its button. The text stays until the agent has it, and Enter does nothing while the button is disabled. */
export function TextForm(props: { label: string; button: string; send(text: string): Promise<unknown> }) {
  const [text, setText] = useState("");
  const { isPending, problem, run } = useRequest();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    run(async () => {
      await props.send(text.trim());
      // What was typed meanwhile is the start of the next one.
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    });
  }

  return (
    <form onSubmit={submit}>
      <input
        aria-label={props.label}
        placeholder={props.label}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {/* A request can fail between the two clicks of a double click. */}
      <button
        type="submit"
        disabled={isPending || !text.trim()}
        onClick={(click) => click.detail > 1 && click.preventDefault()}
      >
        {props.button}
      </button>
      {problem && <p role="alert">{problem}</p>}
    </form>
  );
}
