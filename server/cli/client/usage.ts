import type { Command } from "commander";
import { parseWhole } from "../options.ts";
import { get } from "./api.ts";

export function define(command: Command): void {
  command
    .option("--days <n>", "how many days, today included (default: 30)", parseWhole)
    .option("--project <name>", "only this project")
    .action(async (period: { days?: number; project?: string }) => {
      process.stdout.write(await get<string>("/usage.csv", period));
    });
}
