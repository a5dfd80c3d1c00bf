// Which scenario plays: the one that was chosen, and the parts that have been laid over it.
import { BUILT_IN_SCENARIOS } from "../../specs/scenario.ts";
import { messageOf } from "../../specs/user-error.ts";
import { emitter } from "../core/async.ts";
import {
  type LoadedScenario,
  loadScenario,
  type ScenarioReader,
  type ScenarioSource,
  withPart,
} from "../scenario/load.ts";

export async function createScript(firstSource: ScenarioSource, reader: ScenarioReader) {
  const files = new Set<string>();
  const fileAdded = emitter<string>();
  function loadFirst(): Promise<LoadedScenario> {
    files.clear();
    return loadScenario(firstSource, reader, (path) => files.add(path) && fileAdded.emit(path));
  }

  let chosen = await loadFirst();
  const firstName = chosen.name;
  let isFirst = true;
  let parts: LoadedScenario[] = [];
  let playing = chosen;
  let error: string | undefined;

  function set(whole: LoadedScenario, over: LoadedScenario[]): LoadedScenario {
    [chosen, parts, playing, error] = [whole, over, over.reduce(withPart, whole), undefined];
    return playing;
  }

  return {
    /** What the first scenario was last made from, as far as it could be read. */
    files,
    fileAdded,
    playing: () => playing,
    /** A request for the first scenario's name gets that scenario, wherever it came from. */
    async choose(source: ScenarioSource): Promise<LoadedScenario> {
      const wantsFirst = source === firstName || source === firstSource;
      const next = await (wantsFirst ? loadFirst() : loadScenario(source, reader));
      isFirst = wantsFirst;
      return set(next, []);
    },
    withoutParts: () => set(chosen, []),
    /** The part is kept only if `play` takes it. */
    async addPart(source: ScenarioSource, play: (next: LoadedScenario, part: LoadedScenario) => void): Promise<void> {
      const part = await loadScenario(source, reader);
      const next = withPart(playing, part);
      play(next, part);
      [parts, playing] = [[...parts, part], next];
    },
    /** Reads the first scenario again, if that is playing, and tells whether it was. A broken edit changes nothing. */
    async reload(play: (next: LoadedScenario) => void): Promise<boolean> {
      try {
        if (isFirst) play(set(await loadFirst(), parts));
        return isFirst;
      } catch (failure) {
        error = messageOf(failure);
        throw new Error(`${error}\nThe last good scenario goes on playing.`);
      }
    },
    status: () => ({
      scenario: { name: playing.name, description: playing.definition.description, error },
      scenarios: [...new Set([firstName, ...BUILT_IN_SCENARIOS])],
    }),
  };
}
