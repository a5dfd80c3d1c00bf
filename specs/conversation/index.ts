export type * from "./contract.ts";
export { applyEmit, emptyLiveState, type LiveState } from "./live.ts";
export { applyEvent, applyEvents, emptyViewState } from "./reducer.ts";
