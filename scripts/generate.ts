import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { dialects, modelFiles, readModels, schemaFor } from "./prisma-schema.ts";
import { whenChanged } from "./when-changed.ts";

const output = "server/store/generated";
const inputs = [modelFiles, "scripts/{generate,prisma-schema}.ts", "node_modules/prisma/package.json"];
const env = {
  ...process.env,
  CHECKPOINT_DISABLE: "1",
  // Naming any program here keeps Prisma from downloading an engine that `generate` never runs.
  PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
};

await whenChanged({ inputs, output }, () => {
  mkdirSync(output, { recursive: true });
  return Promise.all(
    dialects.map((dialect) => {
      const schema = `${output}/${dialect}.prisma`;
      const generator = `generator client {
  provider = "prisma-client"
  output = "./${dialect}"
  compilerBuild = "small"
  moduleFormat = "esm"
  importFileExtension = "ts"
}`;
      writeFileSync(schema, `${generator}\n\n${schemaFor(dialect, readModels())}`);
      const prisma = ["node_modules/prisma/build/index.js", "generate", "--no-hints", "--schema", schema];
      return promisify(execFile)(process.execPath, prisma, { env });
    }),
  );
});
