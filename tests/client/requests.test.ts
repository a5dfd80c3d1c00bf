import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createClient, isEvent, UclError } from "../../client/index.ts";
import { manualClock } from "../../mock-server/core/clock.ts";
import { eventually, follow, mockAndClient, QUICK, reply, serve } from "./support.ts";

const failure = (code, status) => ({ name: "UclError", code, status });

describe.each([undefined, "pi"])("against the mock like %s", (like) => {
  const logOf = async (client) => (await client.invoke("conformance-log", { key: "k" })).details;

  it("reads every route, and unwraps a subsystem", async () => {
    const { mock, client } = await mockAndClient({ like });
    expect(await client.health()).toMatchObject({ healthy: true, sessionId: mock.sessionId });
    expect((await client.tools()).map(({ name }) => name)).toContain("todo");
    expect(await client.state()).toEqual(mock.state());
    expect(await client.subsystem("todos")).toEqual(mock.state().todos);
    expect(await client.subsystem("swarm")).toBeNull();
    await client.sendMessage("Hello");
    expect(JSON.stringify(await client.conversation())).toContain("Hello");
  });

  it("calls a tool, whose events carry the given invokeId", async () => {
    const { client } = await mockAndClient({ like });
    const seen = follow(client.followEvents);
    const result = await client.invoke("conformance-progress", { steps: 2, intervalMs: 1 }, { invokeId: "mine" });
    expect(result.invokeId).toBe("mine");
    const reports = () => seen.events.filter((event) => isEvent(event, "tool.progress"));
    await eventually(() =>
      expect(reports().at(-1)?.data).toMatchObject({ invokeId: "mine", partial: { details: { step: 2 } } }),
    );
  });

  it.each([
    ["nope/..?", {}, failure("not_invocable", 404)],
    ["conformance-echo", {}, failure("invalid_args", 400)],
    ["conformance-denied", {}, { ...failure("permission_denied", 403), message: "denied by conformance fixture" }],
    ["conformance-fail", { message: "boom" }, failure("tool_error", 500)],
  ])("gives the status and code of a failed call of %s", async (name, args, expected) => {
    const { client } = await mockAndClient({ like });
    await expect(client.invoke(name, args)).rejects.toMatchObject(expected);
  });

  it("reports a refused token from a request and from a stream", async () => {
    const { mock } = await mockAndClient({ like });
    const client = createClient({ url: mock.origin, token: "wrong" });
    await expect(client.health()).rejects.toBeInstanceOf(UclError);
    await expect(client.followEvents({})).rejects.toMatchObject(failure("unauthorized", 403));
    expect(mock.journal({ path: "/events" })).toHaveLength(1);
  });

  it("cancels a running call when its signal aborts", async () => {
    const { mock, client } = await mockAndClient({ like });
    const abort = new AbortController();
    const call = client.invoke("conformance-wait", { ms: 600_000, key: "k" }, { signal: abort.signal });
    await mock.waitFor({ name: "tool.progress" }, 30_000);
    abort.abort();
    await expect(call).rejects.toMatchObject(failure("cancelled", 499));
    await eventually(async () => expect(await logOf(client)).toMatchObject({ started: 1, aborted: 1 }));
  });

  it("does not wait for a tool that ignores the cancel", async () => {
    const { mock, client } = await mockAndClient({ like, clock: "manual" });
    const abort = new AbortController();
    const call = client.invoke("conformance-wait", { ms: 600_000, ignoreAbort: true }, { signal: abort.signal });
    await mock.waitFor({ name: "tool.progress" }, 30_000);
    abort.abort();
    await expect(call).rejects.toMatchObject(failure("cancelled", 499));
  });

  it("cancels a call although the first cancel overtakes it", async () => {
    const abort = new AbortController();
    const lateCall = async (url, init) => {
      if (url.endsWith("conformance-wait")) {
        abort.abort();
        await mock.waitFor({ path: "/cancel", status: 404 }, 30_000);
      }
      return fetch(url, init);
    };
    const { mock, client } = await mockAndClient({ like }, { fetch: lateCall });
    const call = client.invoke("conformance-wait", { ms: 600_000 }, { signal: abort.signal });
    await expect(call).rejects.toMatchObject(failure("cancelled", 499));
    await mock.waitFor({ path: "/cancel", status: 200 }, 30_000);
  });

  it("cancels by id and by time-out", async () => {
    const { mock, client } = await mockAndClient({ like });
    const call = client.invoke("conformance-wait", { ms: 600_000 }, { invokeId: "mine" }).catch((error) => error);
    await mock.waitFor({ name: "tool.progress" }, 30_000);
    expect(await client.cancel("mine")).toEqual({ cancelled: true, invokeId: "mine" });
    expect(await call).toMatchObject(failure("cancelled", 499));
    const timed = client.invoke("conformance-wait", { ms: 600_000 }, { timeoutMs: 5 });
    await expect(timed).rejects.toMatchObject(failure("cancelled", 499));
  });

  it("reports an oversize body as a UclError, also when the connection is reset", async () => {
    const { client } = await mockAndClient({ like });
    const call = client.invoke("conformance-echo", { text: "x".repeat(3_000_000) });
    await expect(call).rejects.toMatchObject(like ? failure("unreachable", undefined) : failure("body_too_large", 413));
  });
});

describe("requests", () => {
  it("sends nothing for a call whose signal has already aborted", async () => {
    const { mock, client } = await mockAndClient();
    const call = client.invoke("conformance-echo", { text: "" }, { signal: AbortSignal.abort() });
    await expect(call).rejects.toMatchObject({ code: "cancelled" });
    expect(mock.journal({ kind: "exchange" })).toEqual([]);
  });

  it("returns the result of a call that ended before its cancel", async () => {
    const abort = new AbortController();
    let call;
    const url = await serve((request, response) => {
      if (request.url !== "/cancel") {
        call = response;
        return abort.abort();
      }
      reply(response, 404, { ok: false, error: "Not in flight", code: "not_found" });
      if (!call.headersSent) reply(call, 200, { ok: true, result: { content: "ran" } });
    });
    expect(await createClient({ url }).invoke("tool", {}, { signal: abort.signal })).toEqual({ content: "ran" });
  });

  it("does not claim a cancel that the sidecar never confirmed", async () => {
    const [abort, clock] = [new AbortController(), manualClock()];
    const url = await serve(({ url }) => (url === "/cancel" ? clock.advance(6000) : abort.abort()));
    const call = createClient({ url, clock }).invoke("tool", {}, { signal: abort.signal });
    await expect(call).rejects.toMatchObject({ code: "timeout", message: expect.stringContaining("may still run") });
  });

  it("gives up on a silent server, but not on a long call", async () => {
    const url = await serve((request, response) => {
      if (request.method === "POST") setTimeout(reply, 200, response, 200, { ok: true, result: "late" });
    });
    const client = createClient({ url, requestTimeoutMs: 20 });
    await expect(client.health()).rejects.toMatchObject({ code: "timeout" });
    expect(await client.invoke("tool")).toBe("late");
  });

  it("rejects a read with the reason of its signal", async () => {
    const abort = new AbortController();
    const url = await serve(() => abort.abort("enough"));
    await expect(createClient({ url }).state({ signal: abort.signal })).rejects.toBe("enough");
  });

  it.each([
    [502, {}, "<h1>Bad gateway</h1>"],
    [200, {}, "null"],
    [500, {}, '{"ok":true,"result":1}'],
    [302, { location: "/elsewhere" }, ""],
  ])("calls a %i that is no envelope an invalid reply", async (status, headers, body) => {
    const url = await serve((_, response) => response.writeHead(status, headers).end(body));
    await expect(createClient({ url }).health()).rejects.toMatchObject(failure("invalid_reply", status));
  });

  it("stops following a route that the sidecar does not have", async () => {
    const url = await serve((_, response) => reply(response, 404, { ok: false, error: "No", code: "not_found" }));
    await expect(createClient({ url }).followConversation({ onChange() {} })).rejects.toMatchObject({ status: 404 });
  });

  it.each([
    ["/?session=secret", "/health"],
    ["/events?session=secret", "/health"],
    ["/behind/a/proxy/?session=secret", "/behind/a/proxy/health"],
  ])("takes the URL %s, and sends the token only as a header", async (path, expected) => {
    const url = await serve(({ url, headers }, response) =>
      reply(response, 200, { ok: true, result: [url, headers.authorization] }),
    );
    expect(await createClient({ url: new URL(path, url) }).health()).toEqual([expected, "Bearer secret"]);
  });

  it("sends no token to a proxy's path, and waits there for a token that works", async () => {
    const url = await serve(({ url, headers }, response) => {
      if (url === "/ucl/events") return reply(response, 403, { ok: false, error: "No", code: "unauthorized" });
      reply(response, 200, { ok: true, result: [url, headers.authorization ?? "none"] });
    });
    const client = createClient({ url: "/ucl", fetch: (path, init) => fetch(new URL(path, url), init), ...QUICK });
    expect(await client.health()).toEqual(["/ucl/health", "none"]);
    const seen = follow(client.followEvents);
    await eventually(() => expect(seen.statuses.slice(0, 2)).toEqual(["unauthorized", "unauthorized"]));
  });

  it.each([
    ["Node", () => vi.stubEnv("NODE_USE_ENV_PROXY", "1")],
    ["Bun", () => vi.stubEnv("http_proxy", "http://127.0.0.1:1").stubGlobal("Bun", {})],
    ["Deno", () => vi.stubGlobal("Deno", {})],
  ])("passes by the global fetch where %s would send that to HTTP_PROXY", async (_, pretend) => {
    const { mock } = await mockAndClient();
    pretend().stubGlobal("fetch", () => expect.unreachable());
    onTestFinished(() => void vi.unstubAllEnvs().unstubAllGlobals());
    const client = createClient({ url: mock.url });
    const onProgress = vi.fn();
    await client.invoke("conformance-progress", { steps: 2, intervalMs: 0 }, { onProgress });
    expect(onProgress).toHaveBeenCalledTimes(2);
    await expect(client.invoke("conformance-denied")).rejects.toMatchObject(failure("permission_denied", 403));
  });

  it.each([
    [{ url: "localhost:1234?session=secret" }, "must start with http://"],
    [{ url: "http://127.0.0.1/" }, "No token"],
    [{ url: "http://127.0.0.1/", token: "secret\n" }, "cannot travel in a header"],
  ])("refuses the target %j at once", (target, message) => {
    expect(() => createClient(target)).toThrow(message);
  });
});

it.for([
  ["app://./index.html", "/ucl", "app://./ucl/health"],
  ["tauri://localhost/", "/ucl", "tauri://localhost/ucl/health"],
  ["tauri://localhost/deep/page", "tauri://localhost/ucl", "tauri://localhost/ucl/health"],
  ["app://bundle/", "http://127.0.0.1:9/?session=T", "http://127.0.0.1:9/health"],
])("a page at %s finds %s", async ([page, url, asked]) => {
  vi.stubGlobal("location", new URL(page));
  onTestFinished(() => void vi.unstubAllGlobals());
  const fetch = async (result) => Response.json({ ok: true, result });
  expect(await createClient({ url, fetch }).health()).toBe(asked);
  expect(() => createClient({ url: "localhost:4100" })).toThrow("must start with http://");
});
