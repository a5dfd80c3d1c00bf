import { isLoopback } from "../core/access.ts";
import type { Wrapper } from "../core/api.ts";

/** Tells a person who opens the sidecar's own address where the inspector is. The refusal stays a refusal. */
export function signpost(controlOrigin: () => string): Wrapper {
  return {
    wire(wire, { path, method, headers }) {
      if (path !== "/" || method !== "GET" || !isLoopback(`${headers.host}`)) return wire;
      return {
        ...wire,
        send(reply) {
          const envelope = JSON.parse(`${reply.body}`);
          const error = `${envelope.error}. This is the mock's sidecar. Its inspector is at ${controlOrigin()}/`;
          wire.send({ ...reply, body: JSON.stringify({ ...envelope, error }) });
        },
      };
    },
  };
}
