import type { FaultChange, RouteFault } from "../../../specs/control.ts";
import { ERROR_STATUS } from "../../../specs/protocol/constants.ts";
import { onlyDelays } from "../../behaviour/faults/route.ts";
import { command } from "../clients.ts";
import { Button, Form, LabelledInput, Select } from "../ui/controls.tsx";
import { Badge } from "../ui/feedback.tsx";
import { count, facts } from "../ui/format.ts";
import { Settling } from "../ui/stray-clicks.tsx";
import { useAction } from "../ui/use-action.tsx";
import { useKept } from "../ui/use-kept.ts";

/** The choices that are no error code. */
const [DROP, DELAY] = ["dropped connection", "delay only"];

const effectOf = (choice: string) => (choice === DROP ? { drop: true } : choice === DELAY ? {} : { code: choice });

export function RouteErrors({ errors }: { errors: RouteFault[] }) {
  const [route, setRoute] = useKept("error route", "GET /state");
  const [code, setCode] = useKept("error code", "internal");
  const [times, setTimes] = useKept("error times", "1");
  const [delay, setDelay] = useKept("error delay", "");
  const { run, problem } = useAction();
  const change = (change: FaultChange) => run(() => command("/api/faults/change", change));
  const numbers = { times: Number(times) || undefined, delayMs: Number(delay) || undefined };
  const add = () => change({ addError: { route, ...effectOf(code), ...numbers } });
  const remove = (index: number) => change({ removeError: errors[index], removeAt: index });
  return (
    <>
      {errors.map((fault, index) => (
        <Settling key={`${index} ${fault.route} ${fault.code}`} position={index} class="setting row">
          <span class="mono clipped spacer">{fault.route}</span>
          {fault.delayMs !== undefined && <Badge tone="warn">{fault.delayMs} ms</Badge>}
          {!onlyDelays(fault) && (
            <Badge tone="bad">{fault.drop ? DROP : facts(fault.status, fault.code) || "internal"}</Badge>
          )}
          <span class="hint end">{fault.times ? count(fault.times, "time") : "always"}</span>
          <Button icon="close" label={`Remove ${fault.route}`} onClick={() => remove(index)} />
        </Settling>
      ))}
      <Form key="add" label="Add a route error" class="route-error" onSubmit={add}>
        <LabelledInput label="Route" class="mono" required value={route} onChange={setRoute} />
        <label class="field" for="error">
          Error
          <Select id="error" value={code} onChange={setCode}>
            {Object.entries(ERROR_STATUS).map(([name, status]) => (
              <option value={name}>{`${status} ${name}`}</option>
            ))}
            <option>{DROP}</option>
            <option>{DELAY}</option>
          </Select>
        </label>
        <LabelledInput
          label="Delay, ms"
          type="number"
          min={1}
          placeholder="None"
          required={code === DELAY}
          value={delay}
          onChange={setDelay}
        />
        <LabelledInput label="Times" type="number" min={1} placeholder="Always" value={times} onChange={setTimes} />
        <Button label="Add" type="submit" />
        <p class="hint">In a route, * stands for any text.</p>
        {problem}
      </Form>
    </>
  );
}
