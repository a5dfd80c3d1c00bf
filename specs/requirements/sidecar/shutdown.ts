import { inProfile } from "../requirement.ts";

const lifecycle = inProfile("lifecycle");
const ON_SIGTERM =
  "Sends SIGTERM with every kind of thing open: new, resumed, stalled and conversation streams, an unused and an idle connection, half-sent requests, a running call, a tool that ignores the abort and a call in authorization.";

export const SHUTDOWN_REQUIREMENTS = [
  lifecycle.must(
    "shutdown.server-close",
    "CG",
    "On a graceful stop, every stream of `/events` gets `server-close` with a string `reason`.",
    ON_SIGTERM,
  ),
  lifecycle.must(
    "shutdown.ends-streams",
    "CG",
    "On a graceful stop, every stream ends, conversation streams included.",
    ON_SIGTERM,
  ),
  lifecycle.must(
    "shutdown.ends-calls",
    "CG",
    "On a graceful stop, calls in flight end, in authorization as in execution.",
    `${ON_SIGTERM} Each call must get an error or lose its connection.`,
  ),
  lifecycle.must(
    "shutdown.exits",
    "CG",
    "On a graceful stop, the process exits within 10 s, whatever its clients have left open.",
    `${ON_SIGTERM} If it does not exit, each is tried by itself. Any exit code will do.`,
  ),
  lifecycle.must(
    "shutdown.removes-file",
    "CG",
    "On a graceful stop, the discovery file is removed.",
    `${ON_SIGTERM} Then stops it once more, with no client.`,
    "leaves it behind",
  ),
  lifecycle.must(
    "shutdown.keeps-foreign-file",
    "C",
    "On a stop, a discovery file that another `ownerToken` has taken over is left alone.",
    "Changes that one field in the file, then sends SIGTERM.",
  ),
];
