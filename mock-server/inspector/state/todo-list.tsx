import { useState } from "preact/hooks";
import { Button } from "../ui/controls.tsx";
import { Badge, type Tone } from "../ui/feedback.tsx";
import { brief, count } from "../ui/format.ts";

interface Todo {
  subject: string;
  id?: unknown;
  status?: unknown;
}

const PAGE = 100;
const TONES: Record<string, Tone> = { in_progress: "info", completed: "good", blocked: "warn" };

/** The contract leaves `todos` unknown, so the shape that pi sends is checked before it is trusted. */
export const isTodoList = (value: unknown): value is Todo[] =>
  Array.isArray(value) && value.length > 0 && value.every((todo) => typeof todo?.subject === "string");

export function TodoList({ todos }: { todos: Todo[] }) {
  const [limit, setLimit] = useState(PAGE);
  return (
    <>
      <ul class="value stack tight">
        {todos.slice(0, limit).map(({ id, subject, status }) => (
          <li class="row">
            <span class="mono muted">{brief(id)}</span>
            <span class="spacer">{subject}</span>
            {status !== undefined && <Badge tone={TONES[brief(status)]}>{brief(status)}</Badge>}
          </li>
        ))}
      </ul>
      {todos.length > limit && (
        <footer class="row">
          <span class="hint spacer">and {count(todos.length - limit, "more todo")}</span>
          <Button label="Show more" class="small" data-repeats onClick={() => setLimit(limit + PAGE)} />
          <Button label="Show all" class="small" onClick={() => setLimit(Infinity)} />
        </footer>
      )}
    </>
  );
}
