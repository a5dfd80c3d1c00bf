import { expect, test } from "vitest";
import { saved } from "../mock/support.ts";
import { cli } from "../support/cli.ts";

test("the built validators name a wrong field with no code compiled as they run", async () => {
  const turn = { id: "a", role: "user", origin: { kind: "user-input" }, parts: [{ type: "text", text: 5 }] };
  const files = [
    saved("stream.jsonl", JSON.stringify({ kind: "turn", turn })),
    saved("scenario.yaml", "shapes: pi\nstate: { goal: 5 }\nfaults: { crlf: 1 }"),
  ];
  const { all } = await cli(["validate", ...files], {
    env: { NODE_OPTIONS: "--disallow-code-generation-from-strings" },
  });
  expect(all).toMatch(/\$\.turn\.parts\[0\]\.text must be string/);
  expect(all).toMatch(/\$\.state\.goal must be object or null/);
  expect(all).toMatch(/\$\.faults\.crlf must be boolean/);
});
