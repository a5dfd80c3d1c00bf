// Stands in for specs/load-validator.cjs. A page has Ajv for the tools' schemas, so compiling is the smaller download.
import { compile } from "../../specs/compile-validator.ts";
import emit from "../../specs/schemas/adapter-emit.json" with { type: "json" };
import events from "../../specs/schemas/pi-events.json" with { type: "json" };
import state from "../../specs/schemas/pi-state.json" with { type: "json" };
import scenario from "../../specs/schemas/scenario.json" with { type: "json" };

const SCHEMAS = { "adapter-emit": emit, "pi-events": events, "pi-state": state, scenario };

export default (name: keyof typeof SCHEMAS) => compile(SCHEMAS[name]);
