import { useState } from "react";

/** One field and its button. The text stays when sending it fails. */
export function TextForm(props: { label: string; button: string; send(text: string): Promise<unknown> }) {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState("");

  function submit() {
    setProblem("");
    props.send(text).then(
      () => setText((now) => (now === text ? "" : now)),
      (error: Error) => setProblem(error.message),
    );
  }

  return (
    <form action={submit}>
      <input
        aria-label={props.label}
        placeholder={props.label}
        value={text}
        onChange={(event) => setText(event.target.value)}
        required
      />
      <button type="submit">{props.button}</button>
      {problem && <p role="alert">{problem}</p>}
    </form>
  );
}
