import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { createClient } from "../../client/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { eventually, follow, mockAndClient, QUICK } from "./support.ts";

function projectWith(content) {
  const file = join(scratchFolder(), ".workflow", "gui.json");
  mkdirSync(dirname(file));
  writeFileSync(file, content);
  return file;
}

describe("connecting from a discovery file", () => {
  it("takes the file itself, also with a BOM and CRLF, and ignores its url", async () => {
    const { mock } = await mockAndClient();
    const content = JSON.stringify({ port: mock.port, token: mock.token, url: `${mock.origin}/elsewhere` }, null, 2);
    const client = createClient({ discovery: projectWith(`\uFEFF${content.replaceAll("\n", "\r\n")}`) });
    expect((await client.health()).sessionId).toBe(mock.sessionId);
  });

  it.each(["", "{", "null", '{"token":"secret"}', '{"port":"1/x","token":"secret"}', '{"port":1}'])(
    "names the file when it holds %j",
    async (content) => {
      const file = projectWith(content);
      const error = await createClient({ discovery: file, fetch: () => expect.unreachable() })
        .health()
        .catch((error) => error);
      expect(error).toMatchObject({ code: "no_discovery", message: expect.stringContaining(file) });
    },
  );

  it("waits for a sidecar that has not started yet", async () => {
    const cwd = scratchFolder();
    const seen = follow(createClient({ discovery: cwd, ...QUICK }).followState);
    await eventually(() => expect(seen.statuses).toContain("no_discovery"));
    const { mock } = await mockAndClient({ cwd });
    await eventually(() => expect(seen.latest?.sessionId).toBe(mock.sessionId));
  });

  it("reports a refused token, and goes on when the file has a new one", async () => {
    const { mock, client } = await mockAndClient({ cwd: scratchFolder() });
    const good = readFileSync(mock.discoveryPath, "utf8");
    writeFileSync(mock.discoveryPath, good.replaceAll(mock.token, "old"));
    const seen = follow(client.followEvents);
    await eventually(() => expect(seen.statuses).toContain("unauthorized"));
    writeFileSync(mock.discoveryPath, good);
    await seen.opened();
  });
});
