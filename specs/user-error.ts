/** A problem that the user can put right. The CLI prints it without a stack trace and exits 2. */
export class UserError extends Error {
  override readonly name = "UserError";
  /** The next step to take. */
  readonly hint: string | undefined;

  constructor(message: string, hint?: string) {
    super(message);
    this.hint = hint;
  }
}

/** Anything can be thrown, also a value that throws when it is made into text. */
export function messageOf(error: unknown): string {
  try {
    return String(error instanceof Error ? error.message : error);
  } catch {
    return "An error with no message";
  }
}
