// A thin driver around the package `eventsource`, which follows the SSE standard.
import { createInterface } from "node:readline";
import { EventSource } from "eventsource";

const print = (line) => console.log(JSON.stringify(line));

/** The standard has no listener for events of every name. */
class EveryEvent extends EventSource {
  dispatchEvent(event) {
    if ("data" in event) print({ event: { name: event.type, data: JSON.parse(event.data) } });
    return super.dispatchEvent(event);
  }
}

print({ can: ["events"] });
for await (const _ of createInterface({ input: process.stdin }))
  new EveryEvent(process.env.UCL_URL.replace("/?", "/events?"));
process.exit();
