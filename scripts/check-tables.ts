// The tables of requests, streams and calls, as the architecture page shows them.
import { CHECKS } from "../harness/sidecar/checks/index.ts";
import { REQUESTS, ROW_SETS } from "../harness/sidecar/steps/rows.ts";
import { CALL_PHASES, type Case, ENDINGS } from "../specs/tables/calls.ts";
import type { Excuse, Story } from "../specs/tables/cells.ts";
import { STREAM_RULES } from "../specs/tables/streams.ts";
import { code, type Table } from "./pages.ts";

const inPlace = (cell: Story | Excuse) => ("story" in cell ? `in ${code(cell.story)}` : `*${cell.excuse}*`);

const requests: Table = [
  ["Columns", "Rows", "The other rows"],
  Object.entries(ROW_SETS).map(([name, set]) => {
    const routes = Object.entries(REQUESTS).flatMap(([route, row]) => (set.has(row) ? code(route) : []));
    const columns = CHECKS.flatMap(({ id, rows }) => (rows === name ? code(id) : []));
    return [columns.join(", "), routes.join(", "), "others" in set ? inPlace(set.others) : ""];
  }),
];

const streams: Table = [
  ["Kind", "`/events`", "`/conversation/events`"],
  Object.entries(STREAM_RULES).map(([id, { kind, conversation }]) => [
    kind,
    code(id),
    typeof conversation === "string" ? code(conversation) : inPlace(conversation),
  ]),
];

const nameOf = ({ tool, args, rival, lacks }: Case) =>
  [args?.ignoreAbort && "stubborn", tool, rival && `under the id of a ${rival}`, lacks && `without ${lacks}`]
    .filter(Boolean)
    .join(" ");

const calls: Table = [
  ["Ending", ...CALL_PHASES],
  Object.entries(ENDINGS).map(([name, { cells }]) => [
    name,
    ...CALL_PHASES.map((phase) => cells[phase]).map((cell) =>
      Array.isArray(cell) ? [...new Set(cell.map(nameOf))].join(", ") : inPlace(cell),
    ),
  ]),
];

export const CHECK_TABLES = { requests, streams, calls };
