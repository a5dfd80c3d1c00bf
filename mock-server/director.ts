// Which scenario plays on which sidecar. Changes of either take time, so they queue up and never overlap.
import type { MockStatus, RestartOptions } from "../specs/control.ts";
import { BUILT_IN_SCENARIOS, type Disruption } from "../specs/scenario.ts";
import { messageOf, UserError } from "../specs/user-error.ts";
import { disruptStreams } from "./faults/disruptions.ts";
import { Refusal } from "./refusal.ts";
import { type LoadedScenario, loadScenario, type ScenarioSource } from "./scenario/load.ts";
import { type Session, type SessionOptions, startSession } from "./session.ts";
import type { World } from "./world.ts";

export type Director = ReturnType<typeof createDirector>;

export function createDirector(world: World, first: LoadedScenario, options: SessionOptions) {
  const names = [...new Set([first.name, ...BUILT_IN_SCENARIOS])];
  let scenario = first;
  let error: string | undefined;
  let current: Session | undefined;
  let closed = false;
  let epoch = 0;
  let restarts = 0;
  let queue: Promise<unknown> = Promise.resolve();

  function inTurn(change: () => void | Promise<void>): Promise<void> {
    const done = queue.then(async () => {
      if (closed) throw new UserError("The mock has been closed");
      await change();
      world.signals.emit("status");
    });
    queue = done.catch(() => {});
    return done;
  }

  function session(): Session {
    if (!current) throw new Refusal("no_context", "The mock is still starting");
    return current;
  }

  /** A request for the first scenario's name gets that scenario, wherever it came from. */
  const load = (source: ScenarioSource) => (source === first.name ? first.reload() : loadScenario(source));

  function begin(next: LoadedScenario): void {
    [scenario, error] = [next, undefined];
    epoch += 1;
    world.setFaults(next.definition.faults ?? {});
    session().stage.begin(next);
  }

  const restart = ({ keepAddress }: RestartOptions) =>
    inTurn(async () => {
      const { sidecar } = session();
      await sidecar.close("restart");
      const address = keepAddress ? { port: sidecar.port, token: sidecar.token } : { port: 0, token: undefined };
      current = await startSession(world, scenario, { ...options, ...address });
      epoch += 1;
      restarts += 1;
      world.signals.emit("restarted");
    });

  const disrupt = async (disruption: Disruption) =>
    disruption === "restart" ? restart({}) : disruptStreams(session().sidecar.context, disruption);

  const inBackground = (work: Promise<unknown>) => work.catch((failure) => closed || world.warn(messageOf(failure)));
  world.signals.on("disrupt", (disruption) => inBackground(disrupt(disruption)));
  let stale = first.definition.faults?.staleDiscovery === true;
  world.setFaults(first.definition.faults ?? {});
  world.signals.on("faults", () => {
    if (stale === (world.faults.staleDiscovery === true)) return;
    stale = !stale;
    inBackground(inTurn(() => session().sidecar.context.discovery.publish(session().sidecar.context.discoveryFile())));
  });

  return {
    session,
    restart,
    disrupt,
    settled: () => queue,
    start: () =>
      inTurn(async () => {
        current = await startSession(world, scenario, options);
      }),
    useScenario: (source: ScenarioSource) => inTurn(async () => begin(await load(source))),
    reset: () => inTurn(() => begin(scenario)),
    /** Takes up an edit of the first scenario's file, if that is playing. A broken edit changes nothing. */
    reload: () =>
      inBackground(
        inTurn(async () => {
          if (scenario.file !== first.file) return;
          try {
            [scenario, error] = [await first.reload(), undefined];
          } catch (failure) {
            error = messageOf(failure);
            return world.warn(`${error}\nThe last good scenario goes on playing.`);
          }
          world.setFaults(scenario.definition.faults ?? {});
          session().stage.update(scenario);
          world.signals.emit("reloaded");
        }),
      ),
    async close(): Promise<void> {
      closed = true;
      await queue;
      await current?.sidecar.close();
    },
    status(): Pick<MockStatus, "sidecar" | "epoch" | "restarts" | "like" | "scenario" | "scenarios"> {
      const { url, origin, port, token, sessionId } = session().sidecar;
      return {
        sidecar: { url, origin, port, token, sessionId },
        epoch,
        restarts,
        like: options.like ?? null,
        scenario: { name: scenario.name, description: scenario.definition.description, error },
        scenarios: names,
      };
    },
  };
}
