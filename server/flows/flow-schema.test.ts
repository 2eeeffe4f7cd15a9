import { globSync, readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { flowJsonSchema } from "./flow-schema.ts";

const PUBLISHED = "public/flow.schema.json";

test("the published JSON Schema is current (`vitest run flow-schema --update` rewrites it)", async () => {
  const input = JSON.stringify(flowJsonSchema(), null, 2);
  const format = execa({ input, preferLocal: true, stripFinalNewline: false });
  const { stdout } = await format`biome format --stdin-file-path=${PUBLISHED}`;
  await expect(stdout).toMatchFileSnapshot(`../../${PUBLISHED}`);
});

test("an editor that uses it accepts the built-in flows, and marks a misspelt key", () => {
  const fits = new Ajv2020({ allowUnionTypes: true }).compile(flowJsonSchema());
  for (const file of globSync("flows/*.yaml"))
    expect(fits(parse(readFileSync(file, "utf8"))), file).toBe(true);
  expect(fits({ description: "D", steps: { a: { run: "ls", on_fial: "a" } } })).toBe(false);
});
