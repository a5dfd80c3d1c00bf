import { NoReply, NotRun, orError, show, Violation } from "../../../runner/outcomes.ts";
import { accepts } from "../../http/connections.ts";
import type { Request } from "../../http/exchange.ts";
import { dropConnections } from "../../steps/by-hand.ts";
import { call, callOf, fixturePath, hasFixtures } from "../../steps/calls.ts";
import { expectThat, unexpected } from "../../steps/expect.ts";
import { fileStays, launcherOf, reach, started, terminate } from "../../steps/lifecycle.ts";
import { carriersOf, expectAsUsual, odd, rowsOf, withNoToken, withToken } from "../../steps/routes.ts";
import { CALL_NOTHING, CANCEL_NOTHING, HEALTH, type Row } from "../../steps/rows.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import { isLoopback } from "../../target.ts";
import { type Check, check, column, lifecycleCheck } from "../check.ts";

// Names that appear in headers only. No connection is ever made to them.
const FOREIGN_HOSTS = ["gui.example", "localhost.gui.example", "127.0.0.1.gui.example", "notlocalhost"];

function preflight({ method, path }: Row, origin: string): Request {
  const headers = {
    origin,
    "access-control-request-method": method,
    "access-control-request-headers": "authorization",
  };
  return { method: "OPTIONS", path, credential: "none", headers };
}

/** Whether something else listens there. It must not be the sidecar, which is known by answering as it does here. */
async function isAnotherProgram(s: Sidecar, origin: string): Promise<boolean> {
  if (!(await accepts({ ...s.options, origin }))) return false;
  // Without the token, since it may be another program.
  const request = { ...withNoToken(HEALTH), headers: { host: new URL(s.options.origin).host } };
  const [here, there] = [await s.send(request), await orError(NoReply, s.with({ origin, onReply() {} }).send(request))];
  if (there instanceof NoReply || there.summary !== here.summary || there.mediaType !== here.mediaType) return true;
  throw new Violation(`The sidecar also answers on ${new URL(origin).host}, so it listens on more than 127.0.0.1.`, {
    expected: "the connection to be refused",
    actual: there.summary,
    shown: [there],
  });
}

/** A sidecar may log only what goes wrong, so each failure comes with the token in each of its places. */
async function causeEveryKindOfLogLine(s: Sidecar): Promise<void> {
  const calls = (["fail", "denied", "echo"] as const).filter((tool) => hasFixtures(s, tool)).map(fixturePath);
  const failing = [...calls, "/no-such-route"].map((path) => ({ ...callOf("fail", { message: "" }), path }));
  for (const request of [...rowsOf(s), ...failing, { ...CANCEL_NOTHING, text: "{" }, odd("GET", "/state/%zz")]) {
    const ways = [withNoToken(request), ...carriersOf(request).map((carrier) => withToken(request, carrier, s.token))];
    for (const way of ways) await orError(NoReply, s.send(way));
  }
  await dropConnections(s.with({ credential: { carrier: "query", token: s.token } }), "resetAndDestroy");
  if (hasFixtures(s, "echo")) await call(s, "echo", { text: "for the streams that have gone" });
}

/** Who, besides the holder of the token on this machine, can reach the sidecar. */
export const EXPOSURE_CHECKS: Check[] = [
  check("auth.loopback-only", { plain: true }, async (s) => {
    const { hostname, port } = new URL(s.options.origin);
    if (hostname !== "127.0.0.1") throw new NotRun("It can tell only with the sidecar at 127.0.0.1.");
    // macOS has no 127.0.0.2 unless someone has added it.
    const others = process.platform === "darwin" ? ["[::1]"] : ["127.0.0.2", "[::1]"];
    const strangers = await Promise.all(others.map((host) => isAnotherProgram(s, `http://${host}:${port}`)));
    const listeners = await s.options.transport.listenersOn(Number(port));
    if (listeners.length === 0 && process.platform !== "linux") {
      throw new NotRun("It needs the system's list of listening sockets, which netstat did not give.");
    }
    const own = listeners.find(({ address }) => address === hostname);
    const sameOwner = listeners.filter(({ owner }) => owner === (own?.owner ?? owner));
    const wide = sameOwner.find(({ address }) => !/^(127\.|::1$)/.test(address) && !(own && strangers.includes(true)));
    expectThat(!wide, `The system lists a listener for port ${port} on ${wide?.address}.`, {
      expected: "a listener on 127.0.0.1 only",
      actual: listeners.map(({ address }) => address).join(", "),
      shown: [],
    });
  }),
  column("auth.host-header", {}, async (s, row) => {
    const control = await s.send(row);
    await expectAsUsual(s, row, control);
    for (const host of FOREIGN_HOSTS.map((name) => `${name}:${new URL(s.options.origin).port}`)) {
      const reply = await s.send({ ...row, headers: { host }, note: `with Host: ${host}` });
      const refused = reply.status >= 400 && reply.status < 500 && reply.text !== control.text;
      if (!refused && (control.succeeded || reply.summary === control.summary)) throw unexpected(reply, "a refusal");
    }
  }),
  column("auth.cors", {}, async (s, row) => {
    // Any page can get the origin `null`, with a sandboxed frame.
    const origins = [...FOREIGN_HOSTS.map((host) => `http://${host}`), "null"];
    for (const origin of row === HEALTH || row === CALL_NOTHING ? origins : origins.slice(0, 1)) {
      // Any answer to OPTIONS is allowed, even none.
      const asked = await orError(NoReply, s.send(preflight(row, origin)));
      for (const reply of [await s.send({ ...row, headers: { origin } }), asked]) {
        if (reply instanceof NoReply) continue;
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
  }),
  lifecycleCheck("auth.token-not-logged", [], async (s) => {
    const launcher = launcherOf(s);
    const launch = await started(launcher.running());
    await orError(Violation, causeEveryKindOfLogLine(reach(s, launch)));
    // A program may hold its output back until it exits, and loses it if it is killed.
    const stoppedByItself = (await terminate(s, launch)) && !(await fileStays(s));
    await launcher.stop();
    for (const { tree, token } of launcher.launches) {
      const lines = tree.printed.text().split("\n");
      const line = lines.find((text) => text.includes(token) || text.includes(encodeURIComponent(token)));
      expectThat(!line, "The sidecar printed its token.", { actual: line?.slice(0, 2000), shown: [] });
    }
    if (!stoppedByItself) {
      throw new NotRun(
        "It needs a graceful stop, on POSIX. A sidecar that is killed loses the output that it holds back.",
      );
    }
  }),
];
