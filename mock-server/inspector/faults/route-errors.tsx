import type { RouteFault } from "../../../specs/control.ts";
import { ERROR_STATUS } from "../../../specs/protocol/constants.ts";
import { Badge } from "../ui/feedback.tsx";
import { Form } from "../ui/form.tsx";
import { count, facts } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { useKept } from "../ui/use-kept.ts";

export function RouteErrors({ errors, onChange }: { errors: RouteFault[]; onChange: (errors: RouteFault[]) => void }) {
  const [route, setRoute] = useKept("error route", "GET /state");
  const [code, setCode] = useKept("error code", "internal");
  const [times, setTimes] = useKept("error times", "1");
  const add = () => onChange([...errors, { route, code, times: Number(times) || undefined }]);
  return (
    <>
      {errors.map((fault, index) => (
        <div class="setting">
          <span class="mono clipped spacer">{fault.route}</span>
          <Badge tone="bad">{facts(fault.status, fault.code) || "internal"}</Badge>
          <span class="hint end">{fault.times ? count(fault.times, "time") : "always"}</span>
          <button
            type="button"
            class="quiet"
            aria-label={`Remove ${fault.route}`}
            onClick={() => onChange(errors.toSpliced(index, 1))}
          >
            <Icon name="close" />
          </button>
        </div>
      ))}
      <Form key="add" label="Add a route error" class="route-error" onSubmit={add}>
        <label class="field">
          Route
          <input class="mono" required value={route} onInput={(e) => setRoute(e.currentTarget.value)} />
        </label>
        <label class="field">
          Error
          <select value={code} onChange={(e) => setCode(e.currentTarget.value)}>
            {Object.entries(ERROR_STATUS).map(([name, status]) => (
              <option value={name}>{`${status} ${name}`}</option>
            ))}
          </select>
        </label>
        <label class="field">
          Times
          <input
            type="number"
            min={1}
            placeholder="Always"
            value={times}
            onInput={(e) => setTimes(e.currentTarget.value)}
          />
        </label>
        <button type="submit">Add</button>
        <p class="hint">In a route, * stands for any text.</p>
      </Form>
    </>
  );
}
