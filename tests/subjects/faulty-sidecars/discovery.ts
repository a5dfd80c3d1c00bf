import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Refusal } from "../../../mock-server/core/refusal.ts";
import type { GuiDiscoveryFile } from "../../../specs/protocol/contract.ts";
import { publishWith, writesInPlace } from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
import { defect } from "./defect.ts";

const changeFile = (change: (file: GuiDiscoveryFile) => object): Changes => ({
  "discovery.describe": (usual) => (port) => ({ ...usual(port), ...change(usual(port)) }),
});

export default [
  defect(
    "discovery.shape",
    "leaves out startedAt",
    "$.startedAt is missing",
    changeFile(() => ({ startedAt: undefined })),
  ),
  defect(
    "discovery.shape",
    "leaves out the ownerToken",
    "$.ownerToken is missing",
    changeFile(() => ({ ownerToken: undefined })),
  ),
  defect(
    "discovery.shape",
    "writes the port as a string",
    "$.port must be integer",
    changeFile(({ port }) => ({ port: String(port) })),
  ),
  defect(
    "discovery.urls",
    "has no token in eventsUrl",
    "has another token",
    changeFile(({ eventsUrl }) => ({ eventsUrl: eventsUrl.split("?")[0] })),
  ),
  defect(
    "discovery.urls",
    "has port 0 in its url",
    "has another port",
    changeFile(({ url, port }) => ({ url: url.replace(`:${port}`, ":0") })),
  ),
  defect(
    "discovery.mode",
    "lets its group read the file",
    "the mode of the discovery file",
    publishWith((path, text) => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      chmodSync(path, 0o640);
    }),
  ),
  defect(
    "discovery.pid",
    "names a pid that no process has",
    "is no live process",
    changeFile(() => ({ pid: 2 ** 30 })),
  ),
  defect(
    "discovery.session-id",
    "names another session",
    "the file's sessionId",
    changeFile(() => ({ sessionId: "another" })),
  ),
  defect(
    "discovery.ready",
    "publishes before its routes are there",
    "as soon as the file had appeared answered 404 not_found",
    {
      // The first request is always too early, however busy the machine is.
      "access.accept"(accept) {
        let asked = 0;
        return (req) => {
          if (req.path === "/tools" && asked++ === 0) throw new Refusal("not_found", "No such route");
          return accept(req);
        };
      },
    },
  ),
  defect("discovery.atomic", "writes the file in place", "new content was written into the old file", writesInPlace),
  defect(
    "discovery.symlink",
    "writes the file in place",
    "wrote through a symbolic link, into the file that it points to",
    writesInPlace,
  ),
];
