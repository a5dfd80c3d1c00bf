// fast-check arbitraries for the conversation format. Those that are functions take the arbitrary of their ids.
export { adapterEmit, notice, preview, result, snapshot, streamEvent } from "./events.ts";
export { emitLog, eventLog, logOf, turnLog } from "./logs.ts";
export { longLog } from "./long-log.ts";
export { origin, part, toolCall, turn } from "./turns.ts";
export { id, seq } from "./values.ts";
