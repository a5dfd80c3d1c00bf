import { expect, test } from "vitest";
import { HOSTILE } from "../subjects/hostile-sidecars/index.ts";
import { intercept } from "../subjects/variant/changes.ts";
import { cli } from "../support/cli.ts";
import { resultOf, variant } from "../support/sidecars.ts";

/** Without these no request is varied, so what is costly to read is not read again plainly. */
const PLAINLY = "body.*,auth.*,http.any-headers";

test.for(HOSTILE)(
  "a sidecar that $does is named for it, under a heap of 256 MB",
  async ({ parts, lawful, finding: [id, message] }) => {
    const paths = new Set();
    const { url } = await variant({ fixtures: false, parts: [parts, intercept(({ path }) => void paths.add(path))] });
    const env = { NODE_OPTIONS: "--max-old-space-size=256" };
    const flags = [
      "--only",
      `${id},health.shape,tools.shape,events.stays-open`,
      "--skip",
      PLAINLY,
      "--strict",
      "--require",
      "core",
      "--timeout",
      "3000",
      "--json",
      "-",
    ];
    const { exitCode, stdout, stderr } = await cli([url, ...flags], { env });
    expect(exitCode, stderr).toBe(lawful ? 3 : 1);
    expect(resultOf(JSON.parse(stdout), id).message).toMatch(message);
    expect(paths).not.toContain("/redirected");
  },
);
