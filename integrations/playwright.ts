// The entry `ucl-conformance/playwright`: a mock of its own for each test.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname } from "node:path";
import { test as base, type TestType } from "@playwright/test";
import cors from "cors";
import { addressOf } from "../mock-server/core/exchange.ts";
import { type Mock, type MockOptions, startMock } from "../mock-server/index.ts";
import { allowing } from "../mock-server/node/server.ts";
import type { GuiStateSnapshot } from "../specs/protocol/contract.ts";
import type { AnyTools } from "../specs/typing.ts";
import { DEFAULT_PATH, MARK_COOKIE, MARK_HEADER, mountPath, newMark, relay, scenarioIn, whereIs } from "./relay.ts";

export { expect } from "@playwright/test";

/** For `test.use`, and for `use` in Playwright's configuration. */
export interface UclOptions<State = GuiStateSnapshot, Tools = AnyTools> {
  /** A built-in scenario's name, a definition, or a path relative to Playwright's configuration. */
  scenario: MockOptions<State, Tools>["scenario"];
  like: MockOptions["like"];
  /** Any other option of `startMock`. */
  mockOptions: MockOptions;
  /** The path on the page's own origin that leads to the test's mock. */
  uclPath: string;
}

export interface UclFixtures<State = GuiStateSnapshot, Tools = AnyTools> {
  /** Its `url` is fit for a page: it has CORS also like pi, and stays the same across `restart()`. */
  mock: Mock<State, Tools>;
}

/** An address of the mock that a page can use: it has CORS also like pi, and its port and token outlive a restart. */
async function openStableAddress(mock: Mock, corsOrigins?: readonly string[]) {
  const isAllowed = allowing(corsOrigins);
  const grant = cors({ origin: (origin = "", decide) => decide(null, isAllowed(origin)), credentials: true });
  const { token } = mock.control;
  const server = createServer((req, res) =>
    grant(req, res, () => {
      const { url = "/", headers } = req;
      // The Vite plugin puts the mark before the path of a request that it hands on.
      const path = url.startsWith(`/${mark}/`) ? url.slice(mark.length + 1) : url;
      const inQuery = new URLSearchParams(path.replace(/^[^?]*/, "")).get("session");
      const hasToken = path !== url || headers.authorization === `Bearer ${token}` || inQuery === token;
      relay(req, res, path, () => ({ ...whereIs(mock), ...(!hasToken && { token: undefined }) }));
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const mark = newMark(port);
  return { mark, url: addressOf(port, token).url, close: () => server.close().closeAllConnections() };
}

const marks = new WeakMap<Mock, string>();
const markOf = (mock: Mock) => String(marks.get(mock));
const marked = (headers: Record<string, string> | undefined, mock: Mock) => ({
  ...headers,
  [MARK_HEADER]: markOf(mock),
});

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
    const address = await openStableAddress(mock, mockOptions.corsOrigins);
    Object.defineProperty(mock, "url", { value: address.url });
    marks.set(mock, address.mark);
    await use(mock);
    if (testInfo.status !== testInfo.expectedStatus) {
      const body = JSON.stringify(mock.journal(), null, 2);
      await testInfo.attach("ucl-journal.json", { body, contentType: "application/json" });
    }
    address.close();
    await mock.close();
  },

  /** For the contexts that a test makes itself. `test.use` can replace this, so the two below do not rely on it. */
  extraHTTPHeaders: ({ extraHTTPHeaders, mock }, use) => use(marked(extraHTTPHeaders, mock)),

  async request({ playwright, extraHTTPHeaders, mock }, use) {
    const request = await playwright.request.newContext({ extraHTTPHeaders: marked(extraHTTPHeaders, mock) });
    await use(request);
    await request.dispose();
  },

  /**
   * All tests share one dev server, so the browser sends each page to its own mock. What gets past that route carries
   * the test's mark, by which the Vite plugin hands it on.
   */
  async context({ context, extraHTTPHeaders, mock, uclPath, baseURL }, use) {
    const mount = mountPath(uclPath);
    const hosts = new Set(["localhost", "127.0.0.1", URL.parse(baseURL ?? "")?.hostname || "localhost"]);
    // For every path, since the plugin serves the mount below Vite's base too.
    const cookie = { name: MARK_COOKIE, value: markOf(mock), path: "/", httpOnly: true };
    await context.addCookies([...hosts].map((domain) => ({ ...cookie, domain })));
    await context.setExtraHTTPHeaders(marked(extraHTTPHeaders, mock));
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

type TypedTest<State, Tools> =
  typeof base extends TestType<infer Test, infer Worker>
    ? TestType<Test & UclOptions<State, Tools> & UclFixtures<State, Tools>, Worker>
    : never;

/** The same `test`, whose `mock` and `scenario` know the types of the state and of the tools. */
export const typedTest = <State, Tools = AnyTools>() => test as unknown as TypedTest<State, Tools>;
