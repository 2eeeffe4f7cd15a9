import { globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type DiffTarget, SchemaEngine } from "@prisma/schema-engine-wasm";
import type { Dialect } from "../server/store/migrate.ts";
import { dialects, readModels, schemaFor } from "./prisma-schema.ts";

const { values, positionals } = parseArgs({
  options: { rewrite: { type: "boolean" }, check: { type: "boolean" } },
  allowPositionals: true,
});
const folders = globSync("prisma/migrations/*").sort();
const [name = ""] = positionals;

if (values.check) {
  for (const [file, text] of await migrationFiles(folders.length - 1)) {
    if (readFileSync(file, "utf8") !== text) {
      fail(`${file} does not match prisma/models. Run: npm run migration -- NAME (or --rewrite)`);
    }
  }
} else {
  if (!values.rewrite) {
    if (!/^[a-z0-9-]+$/.test(name)) fail("Usage: npm run migration -- a-short-name | --rewrite | --check");
    const folder = `prisma/migrations/${String(folders.length + 1).padStart(4, "0")}-${name}`;
    mkdirSync(folder, { recursive: true });
    folders.push(folder);
  }
  for (const [file, text] of await migrationFiles(folders.length - 1)) {
    writeFileSync(file, text);
    console.log(`Wrote ${file}`);
  }
}

/** Each migration keeps the models that it leads to, so the next is a diff that needs no database. */
async function migrationFiles(index: number): Promise<Map<string, string>> {
  const folder = folders[index] ?? fail("There is no migration yet.");
  const previous = folders[index - 1];
  const before = previous && readFileSync(join(previous, "models.prisma"), "utf8");
  const after = readModels().replace(/^\s*\/\/.*\n/gm, "");
  const files = new Map([[join(folder, "models.prisma"), after]]);
  for (const dialect of dialects)
    files.set(
      join(folder, `${dialect}.sql`),
      (await diff(dialect, before, after)) + dataSteps(folder, dialect),
    );
  return files;
}

/** SQL that brings stored rows up to date: the files in `data/`, in order. `NAME.DIALECT.sql` is for one database. */
function dataSteps(folder: string, dialect: Dialect): string {
  const others = dialects.filter((other) => other !== dialect).map((other) => `.${other}.sql`);
  return globSync(join(folder, "data", "*.sql"))
    .filter((file) => !others.some((ending) => file.endsWith(ending)))
    .sort()
    .map((file) => `\n${readFileSync(file, "utf8")}`)
    .join("");
}

async function diff(dialect: Dialect, before: string | undefined, after: string): Promise<string> {
  const target = (models: string): DiffTarget => ({
    tag: "schemaDatamodel",
    files: [{ path: "schema.prisma", content: schemaFor(dialect, models) }],
  });
  // The engine insists on an adapter, though a diff of two schemas asks it nothing of use.
  const ok = (value: unknown) => ({ ok: true, value });
  const noDatabase: object = {
    provider: dialect,
    adapterName: "none",
    errorRegistry: {},
    connect: async () => ok(noDatabase),
    connectToShadowDb: async () => ok(noDatabase),
    queryRaw: async () => ok({ columnNames: [], columnTypes: [], rows: [] }),
    executeRaw: async () => ok(0),
    executeScript: async () => ok(undefined),
    startTransaction: async () => ok(undefined),
    dispose: async () => ok(undefined),
  };
  const engine = await SchemaEngine.new({ datamodels: undefined }, () => {}, noDatabase);
  const { stdout } = await engine.diff({
    from: before ? target(before) : { tag: "empty" },
    to: target(after),
    script: true,
    exitCode: null,
    filters: { externalTables: [], externalEnums: [] },
  });
  // Even where the schema exists, creating it takes a right that a hosted database may not grant.
  return (stdout ?? "").replace(/^-- CreateSchema\n.*\n\n/, "");
}

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}
