import { useContext, useEffect, useState } from "preact/hooks";
import type { RunningCall } from "../../../client/index.ts";
import type { ToolView } from "../../../specs/protocol/wire.ts";
import { sidecar } from "../clients.ts";
import { Button, Input } from "../ui/controls.tsx";
import { Empty, Toolbar } from "../ui/feedback.tsx";
import { contains } from "../ui/format.ts";
import { PickList } from "../ui/pick-list.tsx";
import { Conditions, useAction } from "../ui/use-action.tsx";
import { useFollow } from "../ui/use-follow.ts";
import { useKept } from "../ui/use-kept.ts";
import { CallCard } from "./call-card.tsx";
import { putInForm, ToolForm } from "./tool-form.tsx";
import type { Call, Calls } from "./use-calls.ts";

export function ToolsView({ calls }: { calls: Calls }) {
  const [tools, setTools] = useState<ToolView[]>([]);
  const { run, problem } = useAction();
  const load = () => sidecar.tools().then(setTools);
  useEffect(() => void run(load), [useContext(Conditions)]);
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
      <Toolbar title="Tools" connection={connection}>
        <Input type="search" label="Filter" value={search} onChange={setSearch} />
        <Button label="Refresh" class="last" onClick={() => run(load, "Read the catalogue again")} />
      </Toolbar>
      {problem}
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
        <div class="split stacks workbench">
          {tool ? (
            <ToolForm key={tool.name} tool={tool} calls={calls} />
          ) : (
            <Empty icon="tools" title="Pick a tool">
              Its form is made from its schema. The call goes through the sidecar's real routes, as your GUI's would.
            </Empty>
          )}
          {(tool || calls.all.length > 0) && (
            <section class="pane stack padded calls" aria-label="Calls">
              {calls.all.length === 0 && <p class="placeholder box hint">Progress and results appear here.</p>}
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
