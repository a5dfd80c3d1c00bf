import { rmSync } from "node:fs";
import type { Socket } from "node:net";
import { changeEvent, never, resumed, waitsForGateway } from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
import { pause } from "../world.ts";
import { defect } from "./defect.ts";

/** Stays alive after SIGTERM, having done only part of a graceful stop. */
const stopsOnly = (...steps: ("endCalls" | "endStreams")[]): Changes => ({
  "shutdown.run":
    (_, { shutdown }) =>
    async (reason) => {
      for (const step of steps) await shutdown[step](reason);
      await never();
    },
});

/** Stops as it should, unless a connection of this kind is open. */
const waitsFor = (isAwaited: (socket: Socket) => boolean): Changes => ({
  "shutdown.run"(run, { server }) {
    const sockets: Socket[] = [];
    server.http.on("connection", (socket) => sockets.push(socket));
    return async (reason) => {
      await run(reason);
      await pause(200);
      if (sockets.some((socket) => !socket.destroyed && isAwaited(socket))) await never();
    };
  },
});

export default [
  defect(
    "shutdown.server-close",
    "ends streams without a word",
    "After SIGTERM, a stream got no server-close",
    changeEvent("server-close", () => undefined),
  ),
  defect(
    "shutdown.server-close",
    "gives no reason",
    "In server-close, $.reason is missing",
    changeEvent("server-close", () => ({})),
  ),
  defect("shutdown.ends-streams", "leaves streams open", "After SIGTERM, a stream stayed open", stopsOnly("endCalls")),
  defect(
    "shutdown.ends-calls",
    "leaves calls running",
    "after SIGTERM, a running call had not ended",
    stopsOnly("endStreams"),
  ),
  defect(
    "shutdown.exits",
    "stays alive",
    "after SIGTERM with nothing open, the process was still running",
    stopsOnly("endCalls", "endStreams"),
  ),
  defect("shutdown.removes-file", "leaves its file", "gui.json was still there", {
    discovery: (_discovery) => ({ async remove() {} }),
  }),
  defect("shutdown.removes-file", "removes it only when a client is there", "with no client connected", {
    discovery: (discovery, { events }) => ({
      remove: async () => (events.subscribers.size > 0 ? discovery.remove() : undefined),
    }),
  }),
  defect("shutdown.server-close", "tells no client that resumed", "After SIGTERM, a stream got no server-close", {
    "shutdown.endStreams":
      (endStreams, { events }) =>
      (reason) => {
        for (const stream of events.subscribers) if (resumed(stream)) stream.end();
        endStreams(reason);
      },
  }),
  defect(
    "shutdown.keeps-foreign-file",
    "removes any file",
    "sidecar removed a discovery file that had another ownerToken",
    {
      discovery: (discovery) => ({ remove: async () => rmSync(String(discovery.path), { force: true }) }),
    },
  ),
  defect("shutdown.ends-streams", "leaves conversation streams open", "After SIGTERM, a stream stayed open", [
    { "conversation.endStreams": () => () => {} },
    stopsOnly("endCalls", "endStreams"),
  ]),
  defect(
    "shutdown.ends-calls",
    "waits for a call in authorization",
    "after SIGTERM, a call in authorization had not ended",
    [waitsForGateway, stopsOnly("endCalls", "endStreams")],
  ),
  defect(
    "shutdown.exits",
    "waits for an unused connection",
    "after SIGTERM with an unused connection open, the process was still running",
    waitsFor(({ bytesRead }) => bytesRead === 0),
  ),
  defect(
    "shutdown.exits",
    "waits for a half-sent request",
    "after SIGTERM with a half-sent request open, the process was still running",
    waitsFor(({ bytesRead, bytesWritten }) => bytesRead > 0 && bytesWritten === 0),
  ),
  defect(
    "shutdown.exits",
    "waits for a client that does not read",
    "after SIGTERM with a client that does not read open, the process was still running",
    waitsFor(({ writableLength }) => writableLength > 0),
  ),
];
