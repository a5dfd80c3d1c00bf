import { useRef, useState } from "preact/hooks";
import type { StatePatch } from "../../../specs/control.ts";
import { Badge } from "../ui/feedback.tsx";
import { pretty } from "../ui/format.ts";
import { Json } from "../ui/json.tsx";
import { useKept } from "../ui/use-kept.ts";
import { type Edit, Editor } from "./editor.tsx";
import { isTodoList, TodoList } from "./todo-list.tsx";

export function StateCard({ name, value }: { name: keyof StatePatch; value: unknown }) {
  const [edit, setEdit] = useKept<Edit | null>(`edit of ${name}`, null);
  // An editor that was left open in an earlier visit must not take the focus.
  const [wasOpenedNow, setWasOpenedNow] = useState(false);
  const toggle = useRef<HTMLButtonElement>(null);
  function open() {
    setEdit({ text: pretty(value), base: value });
    setWasOpenedNow(true);
  }
  function close() {
    setEdit(null);
    toggle.current?.focus();
  }
  return (
    <section class="card" aria-label={name}>
      <header class="row">
        <h2 class="mono">{name}</h2>
        {Array.isArray(value) && <Badge>{value.length.toLocaleString("en")}</Badge>}
        <span class="spacer" />
        <button ref={toggle} type="button" class="small" onClick={edit ? close : open}>
          {edit ? "Cancel" : "Edit"}
        </button>
      </header>
      {edit ? (
        <Editor name={name} edit={edit} takesFocus={wasOpenedNow} onChange={setEdit} onSaved={close} />
      ) : name === "todos" && isTodoList(value) ? (
        <TodoList todos={value} />
      ) : (
        <div class="value">
          <Json value={value} />
        </div>
      )}
    </section>
  );
}
