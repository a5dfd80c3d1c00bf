// What people save from a sidecar and take for a conversation.
import { fieldsOf } from "./fields.ts";

/** The names on `/events` have a dot, which those of a conversation have not. */
const isSidecarEvent = (name: unknown) => typeof name === "string" && /^(\w[\w-]*\.\w|server-close$)/.test(name);

/** What a value that is no frame shows its file to be, if it does. */
export function strangerOf(value: unknown): string | undefined {
  const fields = fieldsOf(value);
  if ([fields.event, "data" in fields && fields.name].some(isSidecarEvent)) {
    return "is a capture of GET /events, which carries no conversation. Capture GET /conversation/events, or test the sidecar itself";
  }
  if (typeof fields.ok === "boolean" || "guiCallable" in fields) {
    return "is a sidecar's reply, but no conversation. Save the result of GET /conversation";
  }
  return "verdict" in fields && "checks" in fields ? "is a report of ucl-conformance" : undefined;
}
