import { globSync, readFileSync } from "node:fs";
import type { Dialect } from "../server/store/migrate.ts";

export const dialects: Dialect[] = ["sqlite", "postgres"];
export const modelFiles = "prisma/models/*.prisma";

export function readModels(): string {
  return globSync(modelFiles)
    .sort()
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
}

/** A Prisma schema has one provider, so each database gets its own from the same models. */
export function schemaFor(dialect: Dialect, models: string): string {
  const provider = dialect === "postgres" ? "postgresql" : "sqlite";
  return `datasource db {\n  provider = "${provider}"\n}\n\n${models}`;
}
