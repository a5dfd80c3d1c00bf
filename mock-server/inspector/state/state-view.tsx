import { useRef, useState } from "preact/hooks";
import type { StatePatch } from "../../../specs/control.ts";
import type { GuiStateSnapshot } from "../../../specs/protocol/contract.ts";
import { sidecar } from "../clients.ts";
import { Button } from "../ui/controls.tsx";
import { Badge, Toolbar } from "../ui/feedback.tsx";
import { pretty } from "../ui/format.ts";
import { Json } from "../ui/json.tsx";
import { useFollow } from "../ui/use-follow.ts";
import { useKept } from "../ui/use-kept.ts";
import { type Edit, Editor } from "./editor.tsx";
import { isTodoList, TodoList } from "./todo-list.tsx";

const KEYS = ["todos", "goal", "plan", "approvalMode", "workflow", "teammates", "swarm"] as const;

export function StateView() {
  const [state, setState] = useState<GuiStateSnapshot>();
  const connection = useFollow((options) => sidecar.followState({ ...options, onState: setState }));
  return (
    <>
      <Toolbar title="State" connection={connection}>
        <span class="hint">What GET /state answers now. An edit sends the usual events.</span>
      </Toolbar>
      <div class="pane padded sunken">
        <div class="cards">{state && KEYS.map((key) => <StateCard key={key} name={key} value={state[key]} />)}</div>
      </div>
    </>
  );
}

function StateCard({ name, value }: { name: keyof StatePatch; value: unknown }) {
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
    <section class="card box" aria-label={name}>
      <header class="row">
        <h2 class="mono">{name}</h2>
        {Array.isArray(value) && <Badge>{value.length.toLocaleString("en")}</Badge>}
        <Button ref={toggle} label={edit ? "Cancel" : "Edit"} class="small last" onClick={edit ? close : open} />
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
