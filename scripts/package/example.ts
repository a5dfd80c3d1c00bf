// Builds, tests and grades examples/todo-gui as its README says, against the packed tarball.
import { once } from "node:events";
import { cpSync, mkdirSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import express from "express";
import { executablePath, launchBrowser } from "../../tests/support/browser.ts";
import { inEmptyProject, whileServing } from "../project.ts";

/** Generous, because they only end a test that hangs. */
const PATIENCE_MS = 90_000;

export function testExample(tarball: string): Promise<void> {
  return inEmptyProject(async ({ folder, install }) => {
    cpSync("examples/todo-gui", folder, { recursive: true, filter: (path) => !path.includes("node_modules") });
    await install(tarball);
    const env = { CHROMIUM: executablePath, PORT: String(await freePort()) };
    const npm = (...args: string[]) => execa("npm", args, { cwd: folder, env });
    await Promise.all([npm("run", "build"), npm("run", "build:demo")]);
    await npm("test", "--", "--workers=2", `--timeout=${PATIENCE_MS}`);
    await useDemo(folder);
    await gradePage(folder);
  });
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** The suite takes the place of the agent behind the Vite plugin. With `--strict`, a warning fails too. */
async function gradePage(folder: string): Promise<void> {
  const agent = join(folder, "agent");
  mkdirSync(agent, { recursive: true });
  const run = execa({ cwd: folder, env: { AGENT: agent, CHROMIUM: executablePath, NO_COLOR: "1" }, preferLocal: true });
  const vite = run({ reject: false })`vite --host 127.0.0.1 --port ${await freePort()}`;
  await whileServing(vite, /http:\S+/, (url) => run`ucl-conformance client --page ${url} --cwd ${agent} --strict`);
}

/** The demo needs only a server of files. Vite's own would set NODE_ENV here, and npm would then skip later installs. */
async function useDemo(root: string): Promise<void> {
  const files = express()
    .use(express.static(join(root, "demo")))
    .listen(0, "127.0.0.1");
  await once(files, "listening");
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ baseURL: `http://127.0.0.1:${(files.address() as AddressInfo).port}` });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto("/");
    await page.getByLabel("New todo").fill("Works with no server");
    await page.getByRole("button", { name: "Add" }).click();
    await page.getByText("Works with no server").waitFor();
  } finally {
    await browser.close();
    files.close();
  }
}
