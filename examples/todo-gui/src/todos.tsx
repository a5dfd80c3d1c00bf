import type { PiTodo, PiTodoArgs } from "ucl-conformance/pi";
import { client } from "./agent.ts";
import { Button } from "./button.tsx";
import { TextForm } from "./text-form.tsx";
import { useRequest } from "./use-request.ts";

/** pi answers a mistake, such as an unknown id, with a result that holds the error. */
async function changeTodos(args: PiTodoArgs): Promise<void> {
  const { details } = await client.invoke("todo", { ...args });
  const { error } = (details ?? {}) as { error?: string };
  if (error) throw new Error(error);
}

function Todo({ id, subject, status }: PiTodo) {
  const { isPending, problem, run } = useRequest();
  const complete = () => run(() => changeTodos({ action: "update", id, status: "completed" }));
  return (
    <li>
      <span>
        {subject} <small>{status}</small>
      </span>
      <Button label="Complete" disabled={isPending || status === "completed"} onPress={complete} />
      {problem && <p role="alert">{problem}</p>}
    </li>
  );
}

export function Todos({ todos }: { todos: PiTodo[] }) {
  return (
    <section>
      <h2>Todos</h2>
      <TextForm label="New todo" button="Add" send={(subject) => changeTodos({ action: "create", subject })} />
      <ul>
        {todos.map((todo) => (
          <Todo key={todo.id} {...todo} />
        ))}
      </ul>
    </section>
  );
}
