import { alsoList, changeResult } from "../variant/changes.ts";
import { defect } from "./defect.ts";

const withText = (text: object) => alsoList({ parameters: { type: "object", properties: { text } } });

export default [
  defect(
    "tools.shape",
    "leaves the owner out of its last tool",
    "$[10].owner is missing",
    alsoList({ owner: undefined }),
  ),
  defect(
    "tools.shape",
    "wraps the list in an object",
    "$ must be array",
    changeResult("GET /tools", (tools) => ({ tools })),
  ),
  defect(
    "tools.unique-names",
    "lists a tool twice",
    'tool "conformance-echo" is listed more than once',
    alsoList({ name: "conformance-echo" }),
  ),
  defect(
    "tools.parameters-valid",
    "has a type that JSON Schema lacks",
    'must be one of "array", "boolean"',
    withText({ type: "str" }),
  ),
  defect(
    "tools.parameters-valid",
    "has null for parameters",
    'parameters of "extra": a schema must be an object',
    alsoList({ parameters: null }),
  ),
  defect(
    "tools.parameters-usable",
    "refers to a schema elsewhere",
    '"http://schemas.example/text.json" points to nothing inside it',
    withText({ $ref: "http://schemas.example/text.json" }),
  ),
  defect(
    "tools.parameters-usable",
    "refers to a definition that it lacks",
    'the $ref "#/$defs/text" points to nothing inside it',
    withText({ $ref: "#/$defs/text" }),
  ),
  defect(
    "tools.parameters-usable",
    "has a pattern that backtracks",
    'pattern "^(x+)+$" backtracks for over 250 ms on a short string',
    withText({ type: "string", pattern: "^(x+)+$" }),
  ),
];
