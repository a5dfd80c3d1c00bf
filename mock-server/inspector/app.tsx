import { UclError } from "../../client/index.ts";
import { ChatView } from "./chat/chat-view.tsx";
import { FaultsView } from "./faults/faults-view.tsx";
import { Prompts } from "./prompts/prompts.tsx";
import { Sidebar, useView } from "./sidebar.tsx";
import { StateView } from "./state/state-view.tsx";
import { TokenPage } from "./token-page.tsx";
import { ToolsView } from "./tools/tools-view.tsx";
import { useCalls } from "./tools/use-calls.ts";
import { TrafficView } from "./traffic/traffic-view.tsx";
import { Empty } from "./ui/feedback.tsx";
import { useMock } from "./use-mock.ts";

export function App() {
  const { connection, status, journal } = useMock();
  const view = useView();
  const calls = useCalls();
  const isDown = "error" in connection;

  if (isDown && connection.error instanceof UclError && connection.error.code === "unauthorized") {
    return <TokenPage title="The mock refused this token" />;
  }
  if (!status) {
    return (
      <main class="whole-page" aria-live="polite">
        <Empty icon="traffic" title="Connecting to the mock…">
          {isDown && connection.error.message}
        </Empty>
      </main>
    );
  }

  // With a new key a view starts afresh, as the tools, the state and the conversation have.
  const epoch = `${status.sidecar.sessionId} ${status.epoch}`;
  return (
    <div class="app">
      <Sidebar view={view} status={status} isDown={isDown} />
      <main>
        {isDown && (
          <p class="banner bad" role="alert">
            <strong>The mock is not answering.</strong> This page reconnects when it is back on {location.host}.
          </p>
        )}
        {status.scenario.error && (
          <p class="banner warn" role="alert">
            <strong>The scenario's last edit was not loaded.</strong> {status.scenario.error}
          </p>
        )}
        <Prompts approvals={status.approvals} questions={status.questions} />
        {view === "traffic" && <TrafficView journal={journal} origin={status.sidecar.origin} />}
        {view === "tools" && <ToolsView epoch={epoch} calls={calls} />}
        {view === "state" && <StateView key={epoch} />}
        {view === "chat" && <ChatView key={epoch} />}
        {view === "faults" && <FaultsView inForce={status.faults} />}
      </main>
    </div>
  );
}
