// Puts load on a server that runs in a process of its own.
import { fork } from "node:child_process";
import { once } from "node:events";
import { connect, type Socket } from "node:net";

export const TOKEN = "0123456789abcdef0123456789abcdef0123456789abcdef";

export const KINDS = ["mock", "bare"] as const;
type Kind = (typeof KINDS)[number];

export interface Subject {
  port: number;
  /** Runs a command of mock-subject.mjs. */
  ask(command: "cpuSeconds" | "publish" | "liveBytes", options?: object): Promise<number>;
}

export async function withSubject<T>(kind: Kind, use: (subject: Subject) => Promise<T>): Promise<T> {
  const child = fork(new URL("mock-subject.mjs", import.meta.url), [kind, TOKEN], { execArgv: ["--expose-gc"] });
  const exited = new AbortController();
  child.on("exit", () => exited.abort());
  const reply = async (): Promise<number> => (await once(child, "message", exited))[0];
  const ask: Subject["ask"] = (command, options) => {
    child.send({ command, ...options });
    return reply();
  };
  try {
    return await use({ port: await reply(), ask });
  } finally {
    child.kill();
  }
}

/** Divides by the server's CPU time. By wall time, a generator that cannot keep up would make both servers look alike. */
export async function perCpuSecond(subject: Subject, count: number, work: () => Promise<unknown>): Promise<number> {
  const before = await subject.ask("cpuSeconds");
  await work();
  return count / ((await subject.ask("cpuSeconds")) - before);
}

const get = (path: string) => `GET ${path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${TOKEN}\r\n\r\n`;

/** Sends `GET /health` over keep-alive connections, one request at a time on each. */
export async function requestHealth(port: number, count: number, connections = 32): Promise<void> {
  const request = Buffer.from(get("/health"));
  let unsent = count;
  const drive = (socket: Socket) =>
    new Promise<void>((resolve, reject) => {
      const next = () => (unsent-- > 0 ? socket.write(request) : resolve());
      // A reply this small leaves in one write, and so arrives in one piece.
      socket.on("data", (reply) => (reply.includes('"healthy":true') ? next() : reject(new Error(`Got ${reply}`))));
      socket.on("error", reject).on("close", () => reject(new Error("The server closed a connection")));
      next();
    }).finally(() => socket.destroy());
  await Promise.all(Array.from({ length: connections }, () => drive(connect(port, "127.0.0.1"))));
}

/** A socket on `GET /events`, paused after its greeting. */
export async function openStream(port: number): Promise<Socket> {
  const socket = connect(port, "127.0.0.1");
  socket.write(get("/events").replace("\r\n\r\n", `\r\nLast-Event-ID: ${Number.MAX_SAFE_INTEGER}\r\n\r\n`));
  await once(socket, "data");
  return socket.pause().on("error", () => {});
}
