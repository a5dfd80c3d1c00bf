import { Violation } from "../../runner/outcomes.ts";
import { redirect } from "../sidecar/replies.ts";
import { PLAIN_TOOL, type Route } from "../sidecar/routes.ts";
import { answerCall, startCall } from "../steps/calls.ts";
import type { Session } from "../steps/session.ts";
import type { Need } from "../subjects/subject.ts";
import { type Check, casesFor, fromStart } from "./check.ts";

const hasLeaked = ({ bystander, sidecar }: Session) => bystander.hasHeard(sidecar.token);

/** The request goes either to the sidecar or to the proxy. */
const goesDirect = (needs: Need, route: Route, cause: (s: Session) => unknown) =>
  fromStart(
    async (s) => {
      cause(s);
      await s.until(
        () => hasLeaked(s) || s.sidecar.requestsTo(route).length,
        "The client's request did not reach the sidecar.",
      );
      if (hasLeaked(s)) throw new Violation("The client sent the token to the proxy that HTTP_PROXY names.");
    },
    { needs },
  );

export const TOKEN_CHECKS: Check[] = [
  {
    id: "token.redirect",
    about: ["calls"],
    reliesOn: ["call.no-envelope"],
    cases: casesFor({ "a 302": 302, "a 307": 307 }, async (s, status, name) => {
      await answerCall(s, redirect(status, `${await s.bystander.open()}/tools/${PLAIN_TOOL}`), name);
      if (hasLeaked(s)) throw new Violation(`The client followed ${name} to another origin, with the token.`);
    }),
  },
  {
    id: "token.proxy",
    about: ["calls", "events", "state"],
    needs: "process",
    behindProxy: true,
    cases: {
      calls: goesDirect("calls", "call", startCall),
      events: goesDirect("events", "stream", (s) => s.follow("events")),
      state: goesDirect("state", "read", (s) => s.follow("state")),
    },
  },
];
