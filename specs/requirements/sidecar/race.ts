import { inProfile } from "../requirement.ts";

const invoke = inProfile("invoke");
const CROWD = "A crowd of clients emits, reconnects, calls, and reads and sets state, all at once.";

export const RACE_REQUIREMENTS = [
  invoke.must(
    "race.events",
    "R",
    "Events that are pushed at the same time each get an id of their own, and reach every client and the log in one order.",
    `${CROWD} What each client saw is compared with what was emitted, and with the log.`,
  ),
  invoke.must(
    "race.calls",
    "GR",
    "Calls that race with each other or with a cancel each get their own reply and a `tool.invoked` that matches it. Of several that come at once with one `invokeId`, one runs.",
    `${CROWD} Each reply is compared with the log.`,
  ),
  invoke.must(
    "race.state",
    "G",
    "A read during a change gives the old value or the new one, whole. A change to one subsystem never undoes a change to another.",
    `${CROWD} Each value that was read is compared with those that were set.`,
  ),
];
