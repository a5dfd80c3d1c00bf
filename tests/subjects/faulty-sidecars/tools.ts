import { alsoList, changeResult } from "../variant/changes.ts";
import { defect } from "./defect.ts";

const withText = (text: object) => alsoList({ parameters: { type: "object", properties: { text } } });

export default [
  defect("tools.shape", "leaves the owner out of its last tool", alsoList({ owner: undefined })),
  defect(
    "tools.shape",
    "wraps the list in an object",
    changeResult("GET /tools", (tools) => ({ tools })),
  ),
  defect("tools.unique-names", "lists a tool twice", alsoList({ name: "conformance-echo" })),
  defect("tools.parameters-valid", "has a type that JSON Schema lacks", withText({ type: "str" })),
  defect("tools.parameters-valid", "has null for parameters", alsoList({ parameters: null })),
  defect(
    "tools.parameters-usable",
    "refers to a schema elsewhere",
    withText({ $ref: "http://schemas.example/text.json" }),
  ),
  defect("tools.parameters-usable", "refers to a definition that it lacks", withText({ $ref: "#/$defs/text" })),
  defect("tools.parameters-usable", "has a pattern that backtracks", withText({ type: "string", pattern: "^(x+)+$" })),
];
