export * from "./constants.ts";
export * from "./contract.ts";
export type * from "./host.ts";
export type * from "./wire.ts";
