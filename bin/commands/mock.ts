import type { Command } from "commander";

export function addMockCommand(_program: Command): void {}
