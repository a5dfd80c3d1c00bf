import type { Command } from "commander";

export function addRecordCommand(_program: Command): void {}
