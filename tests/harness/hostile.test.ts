import { expect, test } from "vitest";
import { HOSTILE } from "../subjects/hostile-sidecars/index.ts";
import { intercept } from "../subjects/variant/changes.ts";
import { cli } from "../support/cli.ts";
import { variant } from "../support/sidecars.ts";

test.for(HOSTILE)(
  "a sidecar that $does gets a finding, under a heap of 256 MB",
  async ({ parts, finding: [id, message] }) => {
    const paths = new Set();
    const { url } = await variant({ fixtures: false, parts: [parts, intercept(({ path }) => void paths.add(path))] });
    const env = { NODE_OPTIONS: "--max-old-space-size=256" };
    const { exitCode, stdout, stderr } = await cli([url, "--strict", "--timeout", "3000", "--json", "-"], { env });
    expect(exitCode, stderr).toBe(1);
    expect(JSON.parse(stdout).checks.find((check) => check.id === id).message).toMatch(message);
    expect(paths).not.toContain("/redirected");
  },
);
