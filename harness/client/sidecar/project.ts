import { isDeepStrictEqual } from "node:util";
import {
  claim,
  discoveryPathIn,
  folderRestorer,
  type Owner,
  ownerOf,
  publish,
  withdraw,
} from "../../../io/discovery-file.ts";
import type { GuiDiscoveryFile } from "../../../specs/protocol/contract.ts";
import { UserError } from "../../../specs/user-error.ts";

/** The folder in which the suite's sidecars publish themselves, one after another. */
export class Project {
  private readonly path: string;
  private readonly restoreFolder: () => void;
  /** What the suite last wrote there, or else the stale file that it found. */
  private expected: Owner | undefined;
  private ownerToken: string | undefined;

  constructor(readonly folder: string) {
    this.path = discoveryPathIn(folder);
    this.restoreFolder = folderRestorer(this.path);
  }

  /** For a user's folder, which may be a sidecar's already. */
  async claim(): Promise<void> {
    this.expected = await claim(this.path);
  }

  /** A client is not to blame for following another sidecar's file, so the run cannot go on. */
  expectUndisturbed(): void {
    if (isDeepStrictEqual(ownerOf(this.path), this.expected)) return;
    throw new UserError(
      `Another program changed ${this.path} during the run, so it was left alone.`,
      "Stop the agent that works in that folder, or choose another folder with --cwd.",
    );
  }

  publish(file: GuiDiscoveryFile): void {
    if (ownerOf(this.path)) this.expectUndisturbed();
    publish(this.path, file);
    [this.expected, this.ownerToken] = [file, file.ownerToken];
  }

  unpublish(): void {
    withdraw(this.path, ({ ownerToken }) => ownerToken !== undefined && ownerToken === this.ownerToken);
    this.expected = undefined;
  }

  leave(): void {
    this.unpublish();
    this.restoreFolder();
  }
}
