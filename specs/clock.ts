/** All that the harness, the mock and the client know of time. A test can give them one that it moves itself. */
export interface Clock {
  /** In milliseconds. */
  now(): number;
  /** Runs `action` after `ms`. The returned function calls it off. */
  after(ms: number, action: () => void): () => void;
}
