import type { PiTodo } from "ucl-conformance/pi";
import { client } from "./agent.ts";
import { TextForm } from "./text-form.tsx";

export function Todos({ todos }: { todos: PiTodo[] }) {
  return (
    <section>
      <h2>Todos</h2>
      <ul>
        {todos.map(({ id, subject, status }) => (
          <li key={id}>
            {subject} <small>{status}</small>
          </li>
        ))}
      </ul>
      <TextForm
        label="New todo"
        button="Add"
        send={(subject) => client.invoke("todo", { action: "create", subject })}
      />
    </section>
  );
}
