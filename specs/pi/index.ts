// What pi 0.83.0 with pi-maestro-flow sends and takes. None of it is required of a sidecar.
// Times are epoch milliseconds unless they are strings, and every object that pi sends may have more fields.
export type * from "./events.ts";
export type * from "./state.ts";
export type * from "./tool-args.ts";
