import { NoReply, NotRun, show } from "../../runner/outcomes.ts";
import { orError } from "../../runner/waiting.ts";
import { expectThat, unexpected } from "../steps/expect.ts";
import { CALL_NOTHING, CANCEL_NOTHING, EVENTS, HEALTH, withNoToken } from "../steps/routes.ts";
import { isLoopback } from "../target.ts";
import { accepts } from "../wire/connect.ts";
import type { Request } from "../wire/request.ts";
import { expectLetIn } from "./auth.ts";
import type { Check } from "./check.ts";

// Reserved names that appear in headers only. No connection is ever made to them.
const FOREIGN_HOSTS = ["gui.example", "localhost.gui.example", "127.0.0.1.gui.example"];

function preflight(origin: string): Request {
  const headers = {
    origin,
    "access-control-request-method": "POST",
    "access-control-request-headers": "authorization",
  };
  return { method: "OPTIONS", path: CALL_NOTHING.path, credential: "none", headers };
}

/** Who, besides the holder of the token on this machine, can reach the sidecar. */
export const EXPOSURE_CHECKS: Check[] = [
  {
    id: "auth.loopback-only",
    async run(s) {
      const { hostname, port } = new URL(s.options.origin);
      if (process.platform !== "linux" || hostname !== "127.0.0.1") {
        throw new NotRun("It can tell only on Linux, with the sidecar at 127.0.0.1.");
      }
      const other = `http://127.0.0.2:${port}`;
      if (!(await accepts(other, s.timeoutMs))) return;
      // Without the token, since another program could be listening there.
      const reply = await orError(NoReply, s.at(other, s.token).send(withNoToken(HEALTH)));
      if (reply instanceof NoReply)
        throw new NotRun(`Something that is no sidecar listens on 127.0.0.2:${port}. Use another port.`);
      expectThat(false, `The sidecar also answers on 127.0.0.2:${port}, so it listens on more than 127.0.0.1.`, {
        expected: "the connection to be refused",
        actual: reply.summary,
        shown: [reply],
      });
    },
  },
  {
    id: "auth.host-header",
    async run(s) {
      const { port } = new URL(s.options.origin);
      for (const request of [HEALTH, EVENTS, CANCEL_NOTHING]) {
        const control = await s.send(request);
        expectLetIn(control);
        for (const host of FOREIGN_HOSTS.map((name) => `${name}:${port}`)) {
          const reply = await s.send({ ...request, headers: { host }, note: `with Host: ${host}` });
          const refused = reply.status >= 400 && reply.status < 500 && reply.text !== control.text;
          if (!refused && (control.succeeded || reply.summary === control.summary))
            throw unexpected(reply, "a refusal");
        }
      }
    },
  },
  {
    id: "auth.cors",
    async run(s) {
      // Any page can get the origin `null`, with a sandboxed frame.
      for (const origin of [...FOREIGN_HOSTS.map((host) => `http://${host}`), "null"]) {
        for (const request of [
          { ...HEALTH, headers: { origin } },
          { ...EVENTS, headers: { origin } },
          preflight(origin),
        ]) {
          // Any answer to OPTIONS is allowed, even none.
          const reply = await orError(NoReply, s.send(request));
          if (reply instanceof NoReply && request.method === "OPTIONS") continue;
          if (reply instanceof NoReply) throw reply;
          const granted = reply.header("access-control-allow-origin");
          const foreign =
            ["*", "null"].includes(granted) || (URL.canParse(granted) && !isLoopback(new URL(granted).hostname));
          expectThat(!foreign, `${reply.request.route} from ${origin} grants CORS to ${show(granted)}.`, {
            expected: "no Access-Control-Allow-Origin",
            actual: granted,
            shown: [reply],
          });
        }
      }
    },
  },
];
