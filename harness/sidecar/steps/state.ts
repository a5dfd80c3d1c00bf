import { isDeepStrictEqual } from "node:util";
import type { Subsystem } from "../../../specs/protocol/constants.ts";
import type { Reply } from "../wire/reply.ts";
import { call } from "./calls.ts";
import { expectEqual, expectFields, expectOk, isError } from "./expect.ts";
import type { Sidecar } from "./sidecar.ts";

/** Reads again if the session was swapped during the read. */
export function read(s: Sidecar, path: string): Promise<Reply> {
  return s.poll(
    () => s.get(path),
    (reply) => !isError(reply, "stale_context"),
    500,
  );
}

export function readBothRoutes(s: Sidecar, name: Subsystem): Promise<Reply[]> {
  return Promise.all([read(s, `/state/${name}`), read(s, "/state")]);
}

/** Reads a subsystem, which also fills any cache, and puts its value back when the check ends. */
export async function borrow(s: Sidecar, subsystem: Subsystem): Promise<void> {
  const [, whole] = await readBothRoutes(s, subsystem);
  const value = (whole && expectFields(whole)[subsystem]) ?? null;
  s.afterwards(() => call(s, "setState", { subsystem, value }));
}

export async function setState(s: Sidecar, subsystem: Subsystem, value: unknown): Promise<void> {
  expectOk(await call(s, "setState", { subsystem, value }));
}

/** Both state routes must soon give this value. */
export async function expectState(s: Sidecar, subsystem: Subsystem, value: unknown): Promise<void> {
  const valueIn = (reply: Reply) => expectFields(reply)[subsystem];
  const replies = await s.poll(
    () => readBothRoutes(s, subsystem),
    (both) => both.every((reply) => isDeepStrictEqual(valueIn(reply), value)),
    1000,
  );
  for (const reply of replies) {
    expectEqual(`The value of ${subsystem} in ${reply.request.route}`, valueIn(reply), value, reply);
  }
}
