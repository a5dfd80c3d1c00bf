import { request } from "undici";
import { onTestFinished } from "vitest";
import { startSidecar } from "../../mock-server/agent/index.ts";
import { scratchFolder } from "../support/cli.ts";

export const said = (text) => ({ content: [{ type: "text", text }] });
export const tool = (name, execute = () => said(name), more = {}) => ({ name, guiCallable: true, execute, ...more });
export const never = () => new Promise(() => {});

/** A sidecar that lasts for one test, and ways to ask it. */
export async function agent(options = {}) {
  const cwd = options.cwd ?? scratchFolder();
  const sidecar = await startSidecar({ sessionId: "one", ...options, cwd });
  onTestFinished(() => sidecar.close());
  const send = (path, { headers, ...more } = {}) =>
    request(`http://127.0.0.1:${sidecar.port}${path}`, {
      reset: true,
      headers: { authorization: `Bearer ${sidecar.token}`, ...headers },
      ...more,
    });
  async function ask(path, json, more) {
    const { statusCode, body } = await send(path, {
      ...(json && { method: "POST", body: JSON.stringify(json) }),
      ...more,
    });
    return { status: statusCode, ...JSON.parse((await body.text()) || "{}") };
  }
  /** Its `text` grows as the stream is read. */
  async function stream() {
    const { body } = await send("/events");
    const read = { text: "", close: () => body.destroy() };
    body.on("data", (chunk) => Object.assign(read, { text: read.text + chunk })).on("error", () => {});
    return read;
  }
  return { sidecar, cwd, send, ask, stream, call: (name, args, more) => ask(`/tools/${name}`, { args, ...more }) };
}
