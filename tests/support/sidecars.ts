import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { CHECKS } from "../../harness/sidecar/checks/index.ts";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import { shellCommand } from "../../harness/text/words.ts";
import { HEARTBEAT_MS, startVariant } from "../subjects/variant/start.ts";
import { ROOT, scratchFolder } from "./cli.ts";
import { inFolder } from "./folders.ts";
import { inMemory } from "./in-memory.ts";

/** The checks that wait for `--slow`. */
export const SLOW_CHECKS = CHECKS.filter(({ needs }) => needs?.includes("slow")).map(({ id }) => id);

/** The checks that need volume, and so take most of a run's work: of bytes past a slow reader, and of requests. */
export const FLOOD_CHECKS = ["events.{no-loss,stalled-reader,drops-stalled-reader}", "conversation.no-loss"];
export const CROWD_CHECKS = ["race.*", "replay.seam", "concurrency.sustained", "events.frees-streams"];

/** The command that runs the mock's base as a process, with the defect of that index if one is given. */
export function serveCommand(...index) {
  return shellCommand([
    process.execPath,
    join(ROOT, "dist/tests/subjects/faulty-sidecars/serve.js"),
    ...index.map(String),
  ]);
}

/** Runs a variation of the mock in this process for as long as `use` takes. */
export function withVariant(options, use) {
  return inFolder(async (cwd) => {
    const sidecar = await startVariant({ ...options, cwd });
    try {
      return await use(sidecar, cwd);
    } finally {
      await sidecar.close();
    }
  });
}

/** In memory and on virtual time. */
export function checkVariant(options, run = {}) {
  return withVariantInMemory(options, ({ check }) => check(run));
}

/** Gives `use` a variation of the mock in memory, and the way to check it. */
export function withVariantInMemory(options, use) {
  const checking = (world, target) => (run) =>
    checkSidecar({ ...world, target, heartbeatMs: HEARTBEAT_MS, seed: 1, ...run });
  return inMemory((world) =>
    withVariant(options, (sidecar, cwd) => use({ ...sidecar, ...world, check: checking(world, cwd) })),
  );
}

export function checkOnSockets(options, run = {}) {
  return withVariant(options, (_, cwd) => checkSidecar({ target: cwd, heartbeatMs: HEARTBEAT_MS, seed: 1, ...run }));
}

/** What was reported, in a form that makes a failing assertion readable. */
export function findings({ checks }) {
  return checks
    .filter(({ status }) => status === "fail" || status === "warn")
    .map(({ id, message }) => `${id}: ${message}`);
}

export function resultOf({ checks }, id) {
  return checks.find((check) => check.id === id);
}

export function idsWith(status, { checks }) {
  return checks.filter((check) => check.status === status).map(({ id }) => id);
}

/** A variation of the mock that lasts for one test, with its project folder as `cwd`. */
export async function variant(options = {}) {
  const cwd = scratchFolder();
  const sidecar = await startVariant({ cwd, ...options });
  onTestFinished(() => sidecar.close());
  return { ...sidecar, cwd };
}

/** Makes a server listen on loopback for one test, and gives its origin. */
export async function listening(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
