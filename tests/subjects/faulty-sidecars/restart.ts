import { existsSync, readFileSync } from "node:fs";
import type { GuiDiscoveryFile } from "../../../specs/protocol/contract.ts";
import { publishWith, writesInPlace } from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
import { defect } from "./defect.ts";

/** Reads the file that is already there, before it publishes. One that is not JSON stops it. */
const overStaleFile = (change: (file: GuiDiscoveryFile, stale: GuiDiscoveryFile) => GuiDiscoveryFile): Changes => ({
  discovery: (discovery) => ({
    async publish(file) {
      const path = String(discovery.path);
      await discovery.publish(existsSync(path) ? change(file, JSON.parse(readFileSync(path, "utf8"))) : file);
    },
  }),
});

export default [
  defect("restart.owner-token", "has one ownerToken for ever", "Two starts had the same ownerToken", {
    "discovery.ownerToken": () => "always-the-same",
  }),
  defect(
    "restart.new-token",
    "has one token for ever",
    "Two starts had the same token",
    {},
    { token: "always-the-same-token" },
  ),
  defect(
    "restart.stale-file",
    "keeps the pid of the stale file",
    "is no live process",
    overStaleFile((file, { pid }) => ({ ...file, pid })),
  ),
  defect(
    "restart.stale-file",
    "cannot start over half a file",
    "before it published",
    overStaleFile((file) => file),
  ),
  defect(
    "restart.stale-file",
    "does not publish over a file",
    "did not publish",
    publishWith((path, _, usual) => existsSync(path) || usual()),
  ),
  defect(
    "restart.stale-file",
    "keeps the mode of the stale file",
    "file that replaced a stale one breaks discovery.mode",
    writesInPlace,
  ),
];
