import type { SystemNotice } from "../../../specs/conversation/index.ts";
import { brief, count, duration, facts } from "../ui/format.ts";

function wording(notice: SystemNotice): string {
  switch (notice.kind) {
    case "rate-limit":
      return facts("Rate limit reached", brief(notice.info));
    case "api-retry":
      return facts(`Retry ${notice.attempt} of ${notice.maxRetries} in ${duration(notice.delayMs)}`, notice.error);
    case "compact":
      return "Context compacted";
    case "model-change":
      return `Model changed ${notice.prev ? `from ${notice.prev} ` : ""}to ${notice.model}`;
    case "hook":
      return facts(`Hook ${notice.hookName} on ${notice.event}`, notice.outcome ?? notice.status, notice.output);
    case "session-state":
      return `Session state: ${notice.state}`;
    case "files-persisted":
      return facts(
        `${count(notice.files.length, "file")} saved`,
        ...notice.failed.map((file) => `${file.filename}: ${file.error}`),
      );
    case "elicitation":
      return `${notice.server} asks for input`;
  }
}

export function Notice({ notice }: { notice: SystemNotice }) {
  return (
    <p class="notice row" role="note">
      {wording(notice)}
    </p>
  );
}
