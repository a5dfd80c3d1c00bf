import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type PartOverrides, Refusal } from "../../../mock-server/sidecar.ts";
import type { GuiDiscoveryFile } from "../../../specs/protocol/contract.ts";
import { changeEvent, fault, never } from "./fault.ts";

const changeFile = (change: (file: GuiDiscoveryFile) => object): PartOverrides => ({
  discoveryFile: (usual) => () => ({ ...usual(), ...change(usual()) }),
});

const publishWith = (publish: (path: string, text: string, usual: () => Promise<void>) => unknown): PartOverrides => ({
  discovery: (discovery) => ({
    ...discovery,
    async publish(file) {
      await publish(String(discovery.path), JSON.stringify(file), () => discovery.publish(file));
    },
  }),
});

const writesInPlace = publishWith((path, text) => {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o600 });
});

/** Reads the file that is already there, before it publishes. One that is not JSON stops it. */
const overStaleFile = (
  change: (file: GuiDiscoveryFile, stale: GuiDiscoveryFile) => GuiDiscoveryFile,
): PartOverrides => ({
  discovery: (discovery) => ({
    ...discovery,
    async publish(file) {
      const path = String(discovery.path);
      await discovery.publish(existsSync(path) ? change(file, JSON.parse(readFileSync(path, "utf8"))) : file);
    },
  }),
});

/** Stays alive after SIGTERM, having done only part of a graceful stop. */
const stopsOnly = (...steps: ("endCalls" | "endStreams")[]): PartOverrides => ({
  shutdown: (_, context) => async (reason) => {
    await context.discovery.remove();
    for (const step of steps) await context[step](reason);
    await never();
  },
});

export const LIFECYCLE_FAULTS = [
  fault(
    "discovery.shape",
    "leaves out startedAt",
    changeFile(() => ({ startedAt: undefined })),
  ),
  fault(
    "discovery.shape",
    "writes the port as a string",
    changeFile(({ port }) => ({ port: String(port) })),
  ),
  fault(
    "discovery.urls",
    "has no token in eventsUrl",
    changeFile(({ eventsUrl }) => ({ eventsUrl: eventsUrl.split("?")[0] })),
  ),
  fault(
    "discovery.urls",
    "has port 0 in its url",
    changeFile(({ url, port }) => ({ url: url.replace(`:${port}`, ":0") })),
  ),
  fault(
    "discovery.mode",
    "lets its group read the file",
    publishWith((path, text) => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      chmodSync(path, 0o640);
    }),
  ),
  fault(
    "discovery.pid",
    "names a pid that no process has",
    changeFile(() => ({ pid: 2 ** 30 })),
  ),
  fault(
    "discovery.session-id",
    "names another session",
    changeFile(() => ({ sessionId: "another" })),
  ),
  fault("discovery.ready", "publishes before its routes are there", {
    accept(accept, context) {
      let ready = false;
      context.prepare = () =>
        void context.server.on("listening", () =>
          setTimeout(() => {
            ready = true;
          }, 900),
        );
      return (req) => {
        if (!ready && req.path === "/tools") throw new Refusal("not_found", "No such route");
        return accept(req);
      };
    },
  }),
  fault("discovery.atomic", "writes the file in place", writesInPlace),
  fault("discovery.symlink", "writes the file in place", writesInPlace),
  fault(
    "shutdown.server-close",
    "ends streams without a word",
    changeEvent("server-close", () => undefined),
  ),
  fault(
    "shutdown.server-close",
    "gives no reason",
    changeEvent("server-close", () => ({})),
  ),
  fault("shutdown.ends-streams", "leaves streams open", stopsOnly("endCalls")),
  fault("shutdown.ends-calls", "leaves calls running", stopsOnly("endStreams")),
  fault("shutdown.exits", "stays alive", stopsOnly("endCalls", "endStreams")),
  fault("shutdown.removes-file", "leaves its file", {
    discovery: (discovery) => ({ ...discovery, async remove() {} }),
  }),
  fault("shutdown.removes-file", "removes it only when a client is there", {
    discovery: (discovery, { subscribers }) => ({
      ...discovery,
      remove: async () => (subscribers.size > 0 ? discovery.remove() : undefined),
    }),
  }),
  fault("shutdown.server-close", "tells no client that resumed", {
    endStreams:
      (endStreams, { subscribers }) =>
      (reason) => {
        for (const stream of subscribers) if (stream.res.req.headers["last-event-id"]) stream.end();
        endStreams(reason);
      },
  }),
  fault("shutdown.keeps-foreign-file", "removes any file", {
    discovery: (discovery) => ({ ...discovery, remove: async () => rmSync(String(discovery.path), { force: true }) }),
  }),
  fault("restart.owner-token", "has one ownerToken for ever", { ownerToken: () => "always-the-same" }),
  fault("restart.new-token", "has one token for ever", {}, { token: "always-the-same-token" }),
  fault(
    "restart.stale-file",
    "keeps the pid of the stale file",
    overStaleFile((file, { pid }) => ({ ...file, pid })),
  ),
  fault(
    "restart.stale-file",
    "cannot start over half a file",
    overStaleFile((file) => file),
  ),
  fault(
    "restart.stale-file",
    "does not publish over a file",
    publishWith((path, _, usual) => existsSync(path) || usual()),
  ),
  fault("restart.stale-file", "keeps the mode of the stale file", writesInPlace),
];
