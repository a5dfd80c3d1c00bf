// Which scenario plays: the one that was chosen, and the parts that have been laid over it.
import { BUILT_IN_SCENARIOS } from "../../specs/scenario.ts";
import { messageOf } from "../../specs/user-error.ts";
import { emitter } from "../core/async.ts";
import type { ScenarioDefinition } from "../scenario/define.ts";
import { extend } from "../scenario/extend.ts";
import { loadScenario, type ScenarioReader, type ScenarioSource } from "../scenario/load.ts";

export async function createScript(firstSource: ScenarioSource, reader: ScenarioReader) {
  const files = new Set<string>();
  const fileAdded = emitter<string>();
  function loadFirst(): Promise<ScenarioDefinition> {
    files.clear();
    return loadScenario(firstSource, reader, (path) => files.add(path) && fileAdded.emit(path));
  }
  const nameOf = (source: ScenarioSource) =>
    typeof source === "string" ? (reader.nameOf?.(source) ?? source) : "inline";

  let chosen = await loadFirst();
  let chosenSource = firstSource;
  let parts: ScenarioDefinition[] = [];
  let playing = chosen;
  let error: string | undefined;

  function set(whole: ScenarioDefinition, over: ScenarioDefinition[]): ScenarioDefinition {
    [chosen, parts, playing, error] = [whole, over, over.reduce(extend, whole), undefined];
    return playing;
  }

  return {
    /** What the first scenario was last made from, as far as it could be read. */
    files,
    fileAdded,
    playing: () => playing,
    /** A request for the first scenario's name gets that scenario, wherever it came from. */
    async choose(asked: ScenarioSource): Promise<ScenarioDefinition> {
      const source = asked === nameOf(firstSource) ? firstSource : asked;
      const next = await (source === firstSource ? loadFirst() : loadScenario(source, reader));
      chosenSource = source;
      return set(next, []);
    },
    withoutParts: () => set(chosen, []),
    /** The part is kept only if `play` takes it. */
    async addPart(source: ScenarioSource, play: (next: ScenarioDefinition, part: ScenarioDefinition) => void) {
      const part = await loadScenario(source, reader);
      const next = extend(playing, part);
      play(next, part);
      [parts, playing] = [[...parts, part], next];
    },
    /** Reads the first scenario again, if that is playing, and tells whether it was. A broken edit changes nothing. */
    async reload(play: (next: ScenarioDefinition) => void): Promise<boolean> {
      if (chosenSource !== firstSource) return false;
      try {
        play(set(await loadFirst(), parts));
        return true;
      } catch (failure) {
        error = messageOf(failure);
        throw new Error(`${error}\nThe last good scenario goes on playing.`);
      }
    },
    status: () => ({
      scenario: { name: nameOf(chosenSource), description: chosen.description, error },
      scenarios: [...new Set([nameOf(firstSource), ...BUILT_IN_SCENARIOS])],
    }),
  };
}
