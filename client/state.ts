import type { GuiStateSnapshot } from "../specs/protocol/contract.ts";
import { request } from "./exchange.ts";
import { type Connector, type FollowOptions, keepConnected } from "./reconnect.ts";
import { type Frame, withStream } from "./stream.ts";

export interface StateOptions extends FollowOptions {
  onState: (state: GuiStateSnapshot) => void;
}

/** The end of a call counts too, because pi makes some changes, such as to a todo's description, unannounced. */
export const mayChangeState = ({ event }: Frame) => event === "state.changed" || event === "tool.invoked";

/** One fetch at a time, and only once the stream is open: no change is missed, and no old state overtakes a new one. */
export function followState(connector: Connector, options: StateOptions): Promise<void> {
  let lastId: string | undefined;
  return keepConnected(connector, options, (link, opened) =>
    withStream(link, "/events", lastId, async (batches) => {
      options.onState(await request(link, "/state"));
      opened();
      for await (const frames of batches) {
        lastId = frames.at(-1)?.id ?? lastId;
        if (frames.some(mayChangeState)) options.onState(await request(link, "/state"));
      }
    }),
  );
}
