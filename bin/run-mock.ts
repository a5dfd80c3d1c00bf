import { startSidecar } from "../mock-server/sidecar.ts";

export async function runMock(flags: {
  port?: number;
  token?: string;
  cwd: string;
  heartbeat?: number;
}): Promise<void> {
  const starting = startSidecar({ ...flags, heartbeatMs: flags.heartbeat });
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => starting.then((sidecar) => sidecar.close()).then(() => process.exit(0)));
  }
  const sidecar = await starting;
  console.log(`Mock sidecar at ${process.stdout.isTTY ? sidecar.url : sidecar.origin}`);
}
