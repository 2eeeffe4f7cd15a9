import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

/** A folder imports from its own layer and those below. */
const layers = [
  ["app"],
  ["api", "cli", "channels", "http"],
  ["runner", "improve", "demo", "upkeep"],
  ["flow-runs", "secrets", "projects", "spending", "agents", "pull-requests", "workspace", "auth"],
  ["engine", "store", "processes"],
  ["flows", "settings", "forges"],
  ["text"],
];
const engineMayImport = /^server\/(engine\/|flows\/|text\/|errors\.ts|limits\.ts)/;

const folderOf = (file) => file.match(/^(?:server\/)?([^/]+)\//)?.[1];
const layerOf = (file) => layers.findIndex((layer) => layer.includes(folderOf(file)));

function isAllowed(file, target) {
  if (folderOf(file) === "engine") return engineMayImport.test(target);
  return layerOf(file) < 0 || layerOf(target) < 0 || layerOf(target) >= layerOf(file);
}

const files = globSync("{app,server}/**/*.{ts,tsx}", { exclude: ["**/generated/**", "**/*.test.*"] });

test("imports point one way", () => {
  const imports = files.flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/(?:from |import\(?\s*)"(\.[^"]*|@\/[^"]*)"/g)].map(
      ([, path]) => ({
        file,
        target: path.startsWith("@/") ? path.slice(2) : join(dirname(file), path),
      }),
    ),
  );
  expect(imports).not.toEqual([]);
  expect(imports.filter(({ file, target }) => !isAllowed(file, target))).toEqual([]);
});

test("every folder of the server has a layer", () => {
  expect(files.filter((file) => folderOf(file) !== "server" && layerOf(file) < 0)).toEqual([]);
});
