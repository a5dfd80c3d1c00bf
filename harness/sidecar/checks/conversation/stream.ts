// The conversation's column of the table of streams: the checks of `/events`, run on the other stream.

import { STREAM_RULES } from "../../../../specs/tables/streams.ts";
import { mayChat, SLOW_REPLIES } from "../../steps/conversation.ts";
import { relyingOn } from "../../steps/expect.ts";
import { IN_CONVERSATION } from "../../steps/messages.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import type { Check } from "../check.ts";

const causesEvents = ({ needs = [] }: Check) => needs.includes("safe-call") || needs.includes("emit");

async function expectKept(s: Sidecar, rules: Check[]): Promise<string | undefined> {
  const notes = [];
  for (const { id, run } of rules) {
    if (STREAM_RULES[id]?.isChatty && !(await mayChat(s))) notes.push(`Only the replay was judged. ${SLOW_REPLIES}`);
    // A fault of both streams is found once, on `/events`.
    else notes.push(await relyingOn([id], async () => run(s.with(IN_CONVERSATION))));
  }
  return notes.find((note) => typeof note === "string");
}

export function conversationStreamChecks(checks: readonly Check[]): Check[] {
  const twins = new Map<string, Check[]>();
  for (const [id, { conversation }] of Object.entries(STREAM_RULES)) {
    const rule = checks.filter((check) => check.id === id);
    if (typeof conversation === "string") twins.set(conversation, [...(twins.get(conversation) ?? []), ...rule]);
  }
  return [...twins].map(([id, rules]) => ({
    id,
    needs: ["conversation", ...(rules[0]?.needs ?? []).filter((need) => need === "heartbeat" || need === "slow")],
    // Messages wait until the other checks are done, since a reply may cause events of any kind.
    phase: rules.some(causesEvents) ? "harmful" : "idle",
    plain: true,
    run: (s) => expectKept(s, rules),
  }));
}
