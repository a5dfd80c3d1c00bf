import { Badge, type Tone } from "../ui/feedback.tsx";
import { brief, count } from "../ui/format.ts";

interface Todo {
  subject: string;
  id?: unknown;
  status?: unknown;
}

const SHOWN = 100;
const TONES: Record<string, Tone> = { in_progress: "info", completed: "good", blocked: "warn" };

/** The contract leaves `todos` unknown, so the shape that pi sends is checked before it is trusted. */
export const isTodoList = (value: unknown): value is Todo[] =>
  Array.isArray(value) && value.length > 0 && value.every((todo) => typeof todo?.subject === "string");

export function TodoList({ todos }: { todos: Todo[] }) {
  return (
    <ul class="todos">
      {todos.slice(0, SHOWN).map(({ id, subject, status }) => (
        <li>
          <span class="mono muted">{brief(id)}</span>
          <span class="spacer">{subject}</span>
          {status !== undefined && <Badge tone={TONES[brief(status)]}>{brief(status)}</Badge>}
        </li>
      ))}
      {todos.length > SHOWN && <li class="muted">and {count(todos.length - SHOWN, "more todo")}</li>}
    </ul>
  );
}
