import { useState } from "preact/hooks";
import type { JournalEntry, MockStatus } from "../../specs/control.ts";
import { ChatView } from "./chat/chat-view.tsx";
import { FaultsView } from "./faults/faults-view.tsx";
import { Prompts } from "./prompts/prompts.tsx";
import { currentView, Sidebar } from "./sidebar.tsx";
import { StateView } from "./state/state-view.tsx";
import { TokenPage } from "./token-page.tsx";
import { ToolsView } from "./tools/tools-view.tsx";
import { useCalls } from "./tools/use-calls.ts";
import { TrafficView } from "./traffic/traffic-view.tsx";
import { Banner, Empty } from "./ui/feedback.tsx";
import { Conditions } from "./ui/use-action.tsx";
import { useMock } from "./use-mock.ts";

const RECONNECTS = `This page reconnects when it is back on ${location.host}.`;

export function App() {
  const { error, isRefused, status, journal } = useMock();
  const view = currentView();
  const calls = useCalls();
  const [paused, setPaused] = useState<JournalEntry[]>();
  const isDown = error !== undefined;

  if (isRefused) return <TokenPage title="The mock refused this token" />;
  if (!status) {
    return (
      <main class="whole-page" aria-live="polite">
        <Empty icon="traffic" title="Connecting to the mock…">
          {error?.message}
        </Empty>
      </main>
    );
  }

  return (
    <Conditions.Provider value={conditionsOf(status, isDown)}>
      <div class="app">
        <Sidebar view={view} status={status} isDown={isDown} />
        <main class="column">
          <Banner tone="bad" title="The mock is not answering." text={isDown && RECONNECTS} />
          <Banner tone="bad" title="The mock is up, but no sidecar is running." text={!isDown && status.down} />
          <Banner tone="warn" title="The scenario's last edit was not loaded." text={status.scenario.error} />
          {!isDown && <Prompts {...status} />}
          {view === "traffic" && <TrafficView journal={journal} paused={paused} onPause={setPaused} status={status} />}
          {view === "tools" && <ToolsView calls={calls} />}
          {view === "state" && <StateView />}
          {view === "chat" && <ChatView />}
          {view === "faults" && <FaultsView status={status} />}
        </main>
      </div>
      <div id="toasts" aria-live="polite" />
    </Conditions.Provider>
  );
}

/** All that makes requests fail for a while. A route error that is counted ends with the failure that it causes. */
const conditionsOf = ({ sidecar, down, epoch, faults }: MockStatus, isDown: boolean) =>
  JSON.stringify([
    isDown,
    down,
    sidecar.sessionId,
    epoch,
    faults.noSession,
    faults.errors?.flatMap(({ route, times }) => (times ? [] : route)).join() || null,
  ]);
