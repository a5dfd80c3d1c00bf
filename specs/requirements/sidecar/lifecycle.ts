import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const lifecycle = inProfile("lifecycle");
const ON_SIGTERM =
  "Sends SIGTERM with every kind of thing open: new, resumed, stalled and conversation streams, an unused and an idle connection, half-sent requests, a running call, a tool that ignores the abort and a call in authorization.";

export const LIFECYCLE_REQUIREMENTS = [
  core.must(
    "discovery.shape",
    "C",
    "`.workflow/gui.json` has the contract's nine fields.",
    "Validates it against `discovery-file.json`.",
  ),
  core.must(
    "discovery.urls",
    "CG",
    "Its `url` is `http://127.0.0.1:PORT/?session=TOKEN`, and its `eventsUrl` is the same with the path `/events`, on that host or `localhost`.",
    "Compares both with the file's `port` and `token`.",
  ),
  core.must("discovery.mode", "G", "On POSIX the file has mode 0600.", "Reads its mode. It is not run on Windows."),
  core.must("discovery.pid", "C", "Its `pid` is a live process.", "Asks the operating system, without signalling it."),
  core.must("discovery.session-id", "C", "Its `sessionId` is the one in `/health`.", "Compares the two."),
  lifecycle.must(
    "discovery.ready",
    "CG",
    "The file appears only once the routes answer.",
    "Watches for the file on a start, and at once asks for health, tools and state.",
  ),
  lifecycle.should(
    "discovery.atomic",
    "R",
    "The file is replaced atomically: written elsewhere, then renamed.",
    "Holds a stale file open across a start. It must not be written to, and no partial file may be seen.",
  ),
  lifecycle.should(
    "discovery.symlink",
    "R",
    "A symbolic link in the file's place is not followed.",
    "Starts the sidecar with a link to nothing in the place of the file, and with a link to another file.",
  ),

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

  lifecycle.must(
    "restart.owner-token",
    "C",
    "`ownerToken` is new on every start.",
    "Restarts the sidecar and compares the files of all its starts.",
  ),
  lifecycle.should(
    "restart.new-token",
    "R",
    "The token is new on every start.",
    "Restarts the sidecar and compares the files of all its starts.",
  ),
  lifecycle.must(
    "restart.stale-file",
    "C",
    "A stale file from a crash is replaced, by one that keeps the same rules.",
    "Kills the sidecar, makes the file that it left readable to all, and starts it again. Then does the same with half of that file.",
  ),
];
