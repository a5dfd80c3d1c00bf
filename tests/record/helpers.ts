import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, vi } from "vitest";
import { startMock } from "../../mock-server/index.ts";
import { startRecording } from "../../mock-server/record/index.ts";
import { ROOT, scratchFolder } from "../support/cli.ts";

export const eventually = (condition) => vi.waitFor(condition, { timeout: 30_000, interval: 10 });

/** Waits for a process to publish itself in `folder`, and ends it with the test. */
export async function published(subprocess, folder) {
  onTestFinished(async () => {
    subprocess.kill("SIGKILL");
    await subprocess;
  });
  const path = join(folder, ".workflow/gui.json");
  await eventually(() => readFileSync(path));
  const { port, token, url } = JSON.parse(readFileSync(path, "utf8"));
  return { process: subprocess, folder, path, token, url, origin: `http://127.0.0.1:${port}` };
}

export function startPython(cwd = scratchFolder()) {
  return published(execa("python3", [join(ROOT, "fixtures/python-sidecar/sidecar.py")], { cwd, reject: false }), cwd);
}

/** A GET or, with a body, a POST. */
export async function send({ origin, token }, path, body, init = {}) {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(origin + path, { headers: { authorization: `Bearer ${token}` }, ...post, ...init });
  return { status: response.status, ...(await response.json()) };
}

/** Records `work` on one mock, and starts another of its kind on the recording. */
export async function recordMock(options, work) {
  const mock = await startMock(options);
  onTestFinished(() => mock.close());
  const [{ origin, token }, out] = [mock, join(scratchFolder(), "recorded.yml")];
  const recording = await startRecording({ origin, token, out, onWarning: expect.unreachable });
  const live = await work({ origin: recording.origin, token, out }, mock).finally(recording.stop);
  const replay = await startMock({ like: options.like, clock: options.clock, scenario: out });
  onTestFinished(() => replay.close());
  return { live, replay, out };
}

export const withoutIds = (value) =>
  JSON.parse(JSON.stringify(value, (key, item) => (/^(toolCallId|sessionId)$/.test(key) ? undefined : item)));
