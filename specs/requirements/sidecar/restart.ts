import { inProfile } from "../requirement.ts";

const lifecycle = inProfile("lifecycle");

export const RESTART_REQUIREMENTS = [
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
