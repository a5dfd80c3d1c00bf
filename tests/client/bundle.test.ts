import { join } from "node:path";
import { build } from "vite";
import { expect, it } from "vitest";
import { ROOT } from "../support/cli.ts";

it("bundles for a browser with nothing but the SSE parser", async () => {
  const lib = { entry: join(ROOT, "dist/client/index.js"), formats: ["es"] };
  const [{ output }] = await build({ configFile: false, logLevel: "silent", build: { write: false, lib } });
  const foreign = output[0].moduleIds.filter((id) => !id.startsWith(join(ROOT, "dist")));
  expect(foreign).toEqual([expect.stringContaining("eventsource-parser")]);
  expect(output[0].imports).toEqual([]);
});
