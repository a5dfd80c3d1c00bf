import { CALL_DEFECTS } from "./call.ts";
import { RECONNECT_DEFECTS } from "./reconnect.ts";
import { RESUME_DEFECTS } from "./resume.ts";
import { SSE_DEFECTS } from "./sse.ts";
import { SYNC_DEFECTS } from "./sync.ts";
import { TRANSCRIPT_DEFECTS } from "./transcript.ts";

export const DEFECTS = [
  ...SSE_DEFECTS,
  ...RECONNECT_DEFECTS,
  ...RESUME_DEFECTS,
  ...SYNC_DEFECTS,
  ...CALL_DEFECTS,
  ...TRANSCRIPT_DEFECTS,
];
