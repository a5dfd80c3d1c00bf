import { fixturePath } from "../steps/calls.ts";
import { expectError, unexpected } from "../steps/expect.ts";
import { ABSENT_TOOL } from "../steps/routes.ts";
import { unique } from "../steps/sidecar.ts";
import { Tally } from "../steps/tally.ts";
import type { Reply } from "../wire/reply.ts";
import type { Check } from "./check.ts";

const NOWHERE = unique("no-route");

function expectMethodRefused(reply: Reply): void {
  if (reply.status !== 404 && reply.status !== 405) throw unexpected(reply, "404 or 405");
}

export const ROUTING_CHECKS: Check[] = [
  {
    id: "routing.unknown-route",
    async run(s) {
      for (const path of ["/", "/health/", "/health-", "/tools-", "/state-", "/events-", "/events/"]) {
        expectError(await s.get(path + NOWHERE), "not_found");
      }
      expectError(await s.post(`/${NOWHERE}`, {}), "not_found");
      // With no invokeId, so that the real route would answer 400 and not the same 404.
      expectError(await s.post(`/cancel-${NOWHERE}`, {}), "not_found");
    },
  },
  {
    id: "routing.wrong-method",
    async run(s) {
      for (const path of ["/health", "/tools", "/state", "/state/swarm", "/events"])
        expectMethodRefused(await s.post(path, {}));
      expectMethodRefused(await s.get("/cancel"));
      for (const method of ["PUT", "DELETE"]) {
        for (const path of ["/health", "/cancel"]) expectMethodRefused(await s.send({ method, path }));
      }
    },
  },
  {
    id: "routing.only-post-calls",
    needs: ["echo", "log"],
    calls: 1,
    async run(s) {
      const tally = new Tally(s);
      const path = fixturePath("echo");
      expectMethodRefused(await s.get(path));
      expectMethodRefused(await s.send({ method: "PUT", path, json: { args: { text: "put", key: tally.key } } }));
      await tally.expect("started", 0);
    },
  },
  {
    id: "routing.malformed-path",
    alone: true,
    async run(s) {
      const replies = [
        await s.get("/state/%zz"),
        await s.get("/state/%E0%A4%A"),
        await s.post(`/tools/${ABSENT_TOOL}%zz`, {}),
      ];
      for (const reply of replies) {
        if (reply.status < 400 || reply.status > 499) throw unexpected(reply, "a status from 400 to 499");
      }
    },
  },
];
