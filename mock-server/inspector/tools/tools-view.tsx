import { useContext, useEffect, useState } from "preact/hooks";
import type { RunningCall } from "../../../client/index.ts";
import type { ToolView } from "../../../specs/protocol/wire.ts";
import { sidecar } from "../clients.ts";
import { Badge, Empty, Problem, StreamProblem } from "../ui/feedback.tsx";
import { contains, Filter } from "../ui/filter.tsx";
import { PickList } from "../ui/pick-list.tsx";
import { Conditions, useAction } from "../ui/use-action.ts";
import { useFollow } from "../ui/use-follow.ts";
import { useKept } from "../ui/use-kept.ts";
import { CallCard } from "./call-card.tsx";
import { putInForm, ToolForm } from "./tool-form.tsx";
import type { Call, Calls } from "./use-calls.ts";

export function ToolsView({ calls }: { calls: Calls }) {
  const { tools, error, load } = useTools();
  const [running, setRunning] = useState<RunningCall[]>([]);
  const connection = useFollow((options) => sidecar.followCalls({ ...options, onCalls: setRunning }));
  const [search, setSearch] = useKept("tools filter", "");
  const [picked, setPicked] = useKept("tool", "");
  const found = tools.filter(({ name }) => contains(name, search));
  const tool = tools.find(({ name }) => name === picked);
  function reuse(call: Call) {
    const called = tools.find(({ name }) => name === call.tool);
    if (called) putInForm(called, call.args);
    setPicked(call.tool);
  }

  return (
    <>
      <header class="toolbar">
        <h1>Tools</h1>
        <Filter value={search} onChange={setSearch} />
        <span class="spacer" />
        <button type="button" onClick={load}>
          Refresh
        </button>
      </header>
      <StreamProblem connection={connection} />
      <Problem error={error} />
      <div class="split tools">
        <div class="pane">
          <PickList
            label="Tools"
            items={found}
            keyOf={({ name }) => name}
            picked={picked}
            onPick={({ name }) => setPicked(name)}
          >
            {({ name, guiCallable }) => <span class={guiCallable ? "clipped" : "clipped muted"}>{name}</span>}
          </PickList>
        </div>
        <div class="pane workbench">
          {tool ? (
            <section class="stack">
              <ToolHeading tool={tool} />
              <ToolForm key={tool.name} tool={tool} calls={calls} />
            </section>
          ) : (
            <Empty icon="tools" title="Pick a tool">
              Its form is made from its schema. The call goes through the sidecar's real routes, as your GUI's would.
            </Empty>
          )}
          {tool && calls.all.length === 0 && <p class="placeholder">Progress and results appear here.</p>}
          {calls.all.length > 0 && (
            <section class="stack calls" aria-label="Calls">
              {calls.all.map((call) => (
                <CallCard
                  key={call.invokeId}
                  call={call}
                  progress={running.find(({ invokeId }) => invokeId === call.invokeId)?.progress}
                  onReuse={() => reuse(call)}
                />
              ))}
            </section>
          )}
        </div>
      </div>
    </>
  );
}

function ToolHeading({ tool }: { tool: ToolView }) {
  return (
    <header class="stack tight">
      <div class="row">
        <h2 class="mono">{tool.name}</h2>
        <Badge>{tool.owner}</Badge>
        {tool.mutating && <Badge>mutating</Badge>}
        {!tool.guiCallable && <Badge tone="warn">not callable</Badge>}
      </div>
      <p class="muted">{tool.description}</p>
    </header>
  );
}

function useTools() {
  const [tools, setTools] = useState<ToolView[]>([]);
  const { run, error } = useAction();
  const load = () => run(async () => setTools(await sidecar.tools()));
  useEffect(() => void load(), [useContext(Conditions)]);
  return { tools, error, load };
}
