// The entry `ucl-conformance/playwright`: a mock of its own for each test.
import { dirname } from "node:path";
import { test as base } from "@playwright/test";
import { type Mock, type MockOptions, startMock } from "../mock-server/index.ts";
import { DEFAULT_PATH, mountPath, scenarioIn } from "./relay/paths.ts";
import { openStableAddress } from "./relay/stable-address.ts";

export { expect } from "@playwright/test";

/** For `test.use`, and for `use` in Playwright's configuration. */
export interface UclOptions {
  /** A built-in scenario's name, a definition, or a path relative to Playwright's configuration. */
  scenario: MockOptions["scenario"];
  like: MockOptions["like"];
  /** Any other option of `startMock`. */
  mockOptions: MockOptions;
  /** The path on the page's own origin that leads to the test's mock. */
  uclPath: string;
}

export interface UclFixtures {
  /** Its `url` is fit for a page: it has CORS also like pi, and stays the same across `restart()`. */
  mock: Mock;
}

/** Not a spread, which would freeze the fields that follow a restart. */
function withUrl(mock: Mock, url: string): Mock {
  const fields = { ...Object.getOwnPropertyDescriptors(mock), url: { value: url, enumerable: true } };
  return Object.defineProperties({}, fields) as Mock;
}

export const test = base.extend<UclOptions & UclFixtures>({
  scenario: [undefined, { option: true }],
  like: [undefined, { option: true }],
  mockOptions: [{}, { option: true }],
  uclPath: [DEFAULT_PATH, { option: true }],

  async mock({ scenario, like, mockOptions }, use, testInfo) {
    const mock = await startMock({
      ...mockOptions,
      like: like ?? mockOptions.like,
      scenario: scenarioIn(dirname(testInfo.config.configFile ?? "."), scenario ?? mockOptions.scenario),
    });
    const address = await openStableAddress(mock);
    await use(withUrl(mock, address.url));
    if (testInfo.status !== testInfo.expectedStatus) {
      const body = JSON.stringify(mock.journal(), null, 2);
      await testInfo.attach("ucl-journal.json", { body, contentType: "application/json" });
    }
    address.close();
    await mock.close();
  },

  /** All tests share one dev server, so it is the browser that sends each page to its own mock. */
  async context({ context, mock, uclPath }, use) {
    const mount = mountPath(uclPath);
    await context.route(
      ({ pathname }) => pathname.startsWith(`${mount}/`),
      (route) => {
        const asked = new URL(route.request().url());
        const url = new URL(mock.url);
        url.pathname = asked.pathname.slice(mount.length);
        for (const [name, value] of asked.searchParams) url.searchParams.append(name, value);
        return route.continue({ url: url.href });
      },
    );
    await use(context);
  },
});
