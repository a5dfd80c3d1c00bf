import { type Mock, type MockOptions, startMock } from "../../mock-server/index.ts";
import { printable } from "../../specs/printable.ts";
import { messageOf } from "../../specs/user-error.ts";

interface MockFlags extends MockOptions {
  heartbeat?: number;
  cors?: string[];
}

export async function runMock(scenario: string | undefined, { heartbeat, cors, ...flags }: MockFlags): Promise<void> {
  const starting = startMock({
    ...flags,
    scenario,
    heartbeatMs: heartbeat,
    corsOrigins: cors,
    onWarning: warn,
    onReload: () => console.log(`Reloaded ${printable(scenario ?? "")}`),
    onRestart: () => starting.then((mock) => describe(mock, "restarted")),
  });
  // Set before the discovery file appears, since whoever sees that may stop the mock at once.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => starting.then((mock) => mock.close()).then(() => process.exit(0)));
  }
  const mock = await starting;
  // A handler may throw from a timer of its own, outside any call.
  process.removeAllListeners("uncaughtException").on("uncaughtException", (error) => warn(messageOf(error)));
  describe(mock, "is running");
}

function warn(message: string): void {
  console.error(`warning: ${message.split("\n").map(printable).join("\n  ")}`);
}

/** Output that is not a terminal ends up in logs, so it gets no token. */
function describe(mock: Mock, news: string): void {
  const { isTTY } = process.stdout;
  const { scenario, like } = mock.status();
  const lines = [
    `The mock ${news} with the scenario ${scenario.name}${like ? `, like ${like}` : ""}.`,
    `  Sidecar    ${isTTY ? mock.url : mock.origin}`,
    `  Inspector  ${isTTY ? mock.control.url : `${mock.control.origin}/?session=TOKEN`}`,
    `  Discovery  ${mock.discoveryPath}${isTTY ? "" : " (holds the token)"}`,
  ];
  console.log(lines.map(printable).join("\n"));
}
