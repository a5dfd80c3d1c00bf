import type { Command } from "commander";

export function addRequirementCommands(program: Command): void {
  program
    .command("list")
    .description("list the checks")
    .argument("[ids...]", "only these ids, globs or profiles")
    .option("--json", "print them as JSON")
    .action(async (ids: string[], flags: { json?: boolean }) => {
      (await import("../run/requirements.ts")).listRequirements(ids, flags.json);
    });
  program
    .command("explain")
    .description("show one requirement, with its level, its source and how it is checked")
    .argument("<id>", "a check's id, or a glob")
    .action(async (id: string) => {
      (await import("../run/requirements.ts")).explainRequirement(id);
    });
}
