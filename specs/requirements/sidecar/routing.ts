import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");

export const ROUTING_REQUIREMENTS = [
  core.must(
    "routing.unknown-route",
    "R",
    "With a good token, an unknown route is 404 `not_found`.",
    "Sends GET and POST to made-up paths, some of which begin like real ones.",
  ),
  core.must(
    "routing.wrong-method",
    "R",
    "A wrong method on a known path is refused with 404 or 405.",
    "Sends POST to the routes that read and GET to the others. PUT and DELETE go to `/health` and `/cancel` or, given the fixture tools, to all.",
  ),
  invoke.must(
    "routing.only-post-calls",
    "R",
    "Only a POST calls a tool.",
    "Sends GET and PUT to a fixture tool's path, and reads in `conformance-log` that it did not run.",
  ),
  core.should(
    "routing.malformed-path",
    "S",
    "A malformed path such as `/state/%zz` is answered with a 4xx.",
    "Sends broken percent-encoding under `/state/` and `/tools/`.",
    "answers 500",
  ),
  core.should(
    "routing.escaped-name",
    "RS",
    "The name in `/tools/:name` and `/state/:sub` is percent-decoded, once.",
    "Asks for `/state/%74odos` and, given the fixture tools, calls `conformance%2Decho`. With the `%` escaped too, each must be unknown.",
  ),
];
