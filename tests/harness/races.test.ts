import { expect, test } from "vitest";
import { DEFECTS } from "../subjects/faulty-sidecars/index.ts";
import { changeResult } from "../subjects/variant/changes.ts";
import { command } from "../support/command.ts";
import { paste } from "../support/paste.ts";
import { checkVariant, idsWith, resultOf, variant } from "../support/sidecars.ts";

const rareGap = DEFECTS.find(({ does }) => does === "loses the first live event in 1 of 20 reconnects").options;

test("a race in 1 of 20 reconnects fails its own check, with a command that tries many times", async () => {
  const report = await checkVariant(rareGap, { only: ["replay.seam", "race.*"], timeoutMs: 2500 });
  expect(idsWith("fail", report)).toEqual(["replay.seam"]);
  expect(resultOf(report, "replay.seam").repeat).toMatch(/--only replay\.seam .*--repeat 20$/);
});

test("--repeat fails on one failure, and says how many there were", async () => {
  let reads = 0;
  const parts = changeResult("GET /state", (state) => (++reads <= 2 ? {} : state));
  const { origin, token } = await variant({ parts });
  const env = { UCL_TOKEN: token };
  const { exitCode, stdout, stderr } = await command(
    [origin, "--only", "state.shape", "--repeat", "4", "--json", "-"],
    {
      env,
    },
  );
  const { repeats, repeat } = resultOf(JSON.parse(stdout), "state.shape");
  expect({ exitCode, repeats }).toEqual({ exitCode: 1, repeats: { runs: 4, failures: 1 } });
  expect(stderr).toContain("1 of 4");
  expect(repeat).toContain("--repeat");
  expect((await paste(repeat, { env })).exitCode).toBe(0);
});
