import { existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { Refusal } from "../errors.ts";
import { backupName, backupsFolder, writeBackup } from "../store/backup/write-backup.ts";
import { readMigrations } from "../upkeep/check-database.ts";
import { dataOption, parseFolder, storePlace } from "./data-option.ts";

/** Keeps a final slash, which asks for a folder that may not exist yet. */
const parseTarget = (text: string) => parseFolder(text) + (text.endsWith("/") ? "/" : "");

export function define(command: Command): void {
  command
    .argument("[to]", "a new file, or a folder (default: backups/ in the data folder)", parseTarget)
    .addOption(dataOption())
    .action(async (to: string | undefined, { data }: { data: string }) => {
      const place = storePlace(data);
      if ((await readMigrations(place)).length === 0) {
        const where = place.databaseUrl ? "at DATABASE_URL" : `in ${data}`;
        throw new Refusal(
          "not_found",
          `There is no data ${where}. Give the server's own --data and DATABASE_URL.`,
        );
      }
      const target = to ?? backupsFolder(data);
      if (to?.endsWith("/")) mkdirSync(target, { recursive: true, mode: 0o700 });
      const isFolder = statSync(target, { throwIfNoEntry: false })?.isDirectory();
      const file = isFolder ? join(target, backupName("needs-you")) : target;
      if (existsSync(file))
        throw new Refusal("conflict", `${file} already exists. Name a new file, or a folder.`);
      await writeBackup(place, file);
      console.log(file);
      if (!process.stderr.isTTY) return;
      console.error(
        "It holds the database, config.yaml, the global flows and open flow runs' work, secrets included, so keep it private.\n" +
          "It leaves out the projects' folders, worktrees, and the agents' own sign-ins and conversations.",
      );
    });
}
