import { FIXTURE_TOOLS, type Fixture } from "../../../../specs/protocol/constants.ts";
import { fieldsOf } from "../../../text/fields.ts";
import { call, fixturePath, sendCall } from "../../steps/calls.ts";
import { expectError, expectOk } from "../../steps/expect.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import { Tally } from "../../steps/tally.ts";
import type { Check } from "../check.ts";

/** Each call must be refused and not run. An echo with the same key then shows that a run would have been counted. */
async function expectInvalid(s: Sidecar, calls: [Fixture, Record<string, unknown>][]): Promise<void> {
  const tally = new Tally(s);
  for (const [fixture, args] of calls) expectError(await call(s, fixture, { ...args, key: tally.key }), "invalid_args");
  await tally.expect("started", 0);
  expectOk(await call(s, "echo", { text: "valid", key: tally.key }));
  await tally.expect("started", 1);
}

/** `key` is the one optional string. A sidecar is held to its type only if its own schema gives that. */
async function listsKeyAsString(s: Sidecar): Promise<boolean> {
  const tools = [expectOk(await s.get("/tools"))].flat().map(fieldsOf);
  const { properties } = fieldsOf(tools.find(({ name }) => name === FIXTURE_TOOLS.echo)?.parameters);
  return fieldsOf(fieldsOf(properties).key).type === "string";
}

export const ARGUMENT_CHECKS: Check[] = [
  {
    id: "invoke.absent-args",
    needs: ["echo", "denied"],
    calls: 1,
    async run(s) {
      for (const body of [
        { json: {}, note: "with no args" },
        { text: "", note: "with an empty body" },
      ]) {
        // conformance-denied is the one callable fixture that requires no argument, whether or not it is then denied.
        const reply = await sendCall(s, { method: "POST", path: fixturePath("denied"), ...body });
        if (!reply.succeeded) expectError(reply, "permission_denied");
        expectError(await sendCall(s, { method: "POST", path: fixturePath("echo"), ...body }), "invalid_args");
      }
    },
  },
  {
    id: "invoke.args-not-object",
    needs: ["echo", "denied"],
    calls: 1,
    async run(s) {
      for (const args of [null, [], "text", 0, true]) {
        const body = { method: "POST", json: { args }, note: `with args: ${JSON.stringify(args)}` };
        expectError(await sendCall(s, { ...body, path: fixturePath("echo") }), "invalid_args");
        expectError(await sendCall(s, { ...body, path: fixturePath("denied") }), "invalid_args");
      }
    },
  },
  {
    id: "invoke.args-required",
    needs: ["echo", "progress", "log"],
    calls: 1,
    run: (s) =>
      expectInvalid(s, [
        ["echo", {}],
        ["progress", { steps: 1 }],
        ["progress", { intervalMs: 1 }],
      ]),
  },
  {
    id: "invoke.args-type",
    needs: ["echo", "fail", "log"],
    calls: 1,
    async run(s) {
      await expectInvalid(s, [
        ["echo", { text: { an: "object" } }],
        ["echo", { text: {} }],
        ["fail", { message: {} }],
      ]);
      if (await listsKeyAsString(s)) expectError(await call(s, "echo", { text: "optional", key: {} }), "invalid_args");
    },
  },
];
