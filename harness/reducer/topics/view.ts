import { eventLog } from "../generators/logs.ts";
import { law, viewOf } from "../law.ts";
import { expectSame } from "../violation.ts";

export const viewLaws = [
  law({
    id: "view.empty",
    needs: "emptyViewState",
    alsoPrograms: true,
    example: [],
    async holds({ fold }) {
      expectSame("The empty state is not empty.", { turns: [], notices: [] }, viewOf(await fold([])));
    },
  }),
  law({
    id: "view.absent-fields",
    logs: eventLog,
    effort: 0.2,
    async holds({ fold }, events) {
      const { snapshot, result } = await fold(events);
      const expected = { snapshot: snapshot ?? undefined, result: result ?? undefined };
      expectSame("An absent field is null, which the schema does not allow.", expected, { snapshot, result });
    },
  }),
];
