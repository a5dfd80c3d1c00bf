import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { useAgent } from "./agent.ts";
import { Chat } from "./chat.tsx";
import { Deploy } from "./deploy.tsx";
import { Todos } from "./todos.tsx";

function App() {
  const { status, error, state, tools, calls, conversation } = useAgent();
  return (
    <>
      <header>
        <h1>Todo GUI</h1>
        <p role="status">{error ? `${status}: ${error.message}` : status}</p>
      </header>
      <Todos todos={state?.todos ?? []} />
      {tools.some(({ name }) => name === "deploy") && <Deploy call={calls.find(({ name }) => name === "deploy")} />}
      {conversation && <Chat {...conversation} />}
    </>
  );
}

createRoot(document.querySelector("main") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
