import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const lifecycle = inProfile("lifecycle");

export const DISCOVERY_REQUIREMENTS = [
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
];
