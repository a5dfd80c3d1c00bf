// The faults in force come from the scenario and from the user. Where both set one, the user's holds.
import type { FaultChange } from "../../../specs/control.ts";
import type { Faults, RouteFault } from "../../../specs/scenario.ts";
import { emitter } from "../../core/async.ts";
import { jsonCopy } from "../../core/json.ts";

export type FaultsInForce = ReturnType<typeof faultsInForce>;

const isSameError = (a: RouteFault, b: RouteFault) =>
  (["route", "code", "status", "message", "delayMs", "drop"] as const).every((field) => a[field] === b[field]);

export function faultsInForce() {
  let scripted: Faults = {};
  /** A key that is there and `undefined` has been turned off. */
  let chosen: Faults = {};
  /** The route errors that the user has put beside the others. */
  let added: RouteFault[] = [];

  const allErrors = () => [...added, ...({ ...scripted, ...chosen }.errors ?? [])].filter(({ times }) => times !== 0);

  function publish(): void {
    const errors = allErrors();
    faults.now = jsonCopy({ ...scripted, ...chosen, errors: errors.length > 0 ? errors : undefined });
    faults.changed.emit();
  }

  function remove(error: RouteFault, index = 0): void {
    const all = allErrors();
    const alike = [all[index] ?? [], all].flat().filter((other) => isSameError(other, error));
    const found = alike.find(({ times }) => times === error.times) ?? alike[0];
    if (!found) return;
    // The scenario's next step would bring one of its own back, so the whole list becomes the user's.
    if (!added.includes(found)) [chosen.errors, added] = [undefined, all];
    added = added.filter((other) => other !== found);
  }

  const faults = {
    now: {} as Faults,
    isTimelineOn: true,
    changed: emitter(),
    /** Starts from a scenario's faults, and forgets the user's. */
    begin(first: Faults = {}): void {
      [chosen, added, faults.isTimelineOn] = [{}, [], true];
      faults.script(first);
    },
    /** Replaces the scenario's faults. */
    script(next: Faults): void {
      scripted = jsonCopy(next);
      publish();
    },
    /** Replaces all that is in force with the user's choice. */
    replace({ errors = [], ...next }: Faults): void {
      const { errors: _, ...before } = faults.now;
      for (const error of allErrors()) remove(error);
      for (const key of Object.keys(before)) Object.assign(chosen, { [key]: undefined });
      [chosen, added] = [{ ...chosen, ...jsonCopy(next) }, jsonCopy(errors)];
      publish();
    },
    change({ set = {}, addError, removeError, removeAt, timeline }: FaultChange): void {
      faults.isTimelineOn = timeline ?? faults.isTimelineOn;
      for (const [key, value] of Object.entries(jsonCopy(set))) Object.assign(chosen, { [key]: value || undefined });
      if (set.errors) added = [];
      if (removeError) remove(removeError, removeAt);
      if (addError) added = [...added.filter(({ times }) => times !== 0), jsonCopy(addError)];
      publish();
    },
    /** The first route error that fits, which has then been used once. */
    useError(fits: (error: RouteFault) => boolean): RouteFault | undefined {
      const error = allErrors().find(fits);
      if (error?.times === undefined) return error;
      error.times -= 1;
      publish();
      return error;
    },
  };
  return faults;
}
