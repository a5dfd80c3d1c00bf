import type { SidecarEvent, StreamStatus, UclClient } from "../../client/index.ts";
import { messageOf } from "../../specs/user-error.ts";

interface Follower {
  signal: AbortSignal;
  onEvent(event: SidecarEvent): void;
  warn(message: string): void;
}

/** Resolves once the event stream is open. A stream that drops is resumed for as long as the sidecar listens. */
export function follow(client: UclClient, { signal, onEvent, warn }: Follower): Promise<{ lost: Promise<string> }> {
  return new Promise((opened, failed) => {
    const lost = new Promise<string>((resolve) => {
      const giveUp = (error: unknown) => {
        failed(error);
        resolve(messageOf(error));
      };
      const onStatus = (status: StreamStatus) => {
        if (status.state === "open") opened({ lost });
        else if (status.error.code === "unreachable") giveUp(status.error);
        else failed(status.error);
      };
      const onGap = (cause: string) =>
        cause === "restarted" ? giveUp("The sidecar restarted") : warn("Some events came too fast to be recorded.");
      client.followEvents({ signal, onStatus, onGap, onEvent }).catch(giveUp);
    });
  });
}
