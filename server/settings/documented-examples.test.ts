import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseFlow } from "../flows/parse-flow.ts";
import { packageRoot } from "../package-files.ts";
import { parseSettings } from "./read-settings.ts";
import { settingsSchema } from "./settings.ts";

const read = (page) => readFileSync(join(packageRoot, page), "utf8");

const examples = globSync(["README.md", "docs/*.md"], { cwd: packageRoot }).flatMap((page) =>
  [...read(page).matchAll(/^( *)```ya?ml.*\n([\s\S]*?)^ *```/gm)].map(([, indent, block], index) => ({
    name: `${page}, example ${index + 1},`,
    source: block.replace(new RegExp(`^${indent}`, "gm"), ""),
  })),
);

// A Compose file or a CI job is neither a flow nor settings.
const ours = examples.filter(({ source }) => !/^(services|jobs|scrape_configs):/m.test(source));

test.each(ours)("$name is a valid flow or valid settings", ({ name, source }) => {
  if (!/^(description|steps):/m.test(source)) {
    expect(() => parseSettings(source, name)).not.toThrow();
    return;
  }
  const whole = /^description:/m.test(source) ? source : `${source}description: An excerpt\n`;
  expect(parseFlow(whole)).toMatchObject({ errors: [], warnings: [] });
});

test("the settings page names every setting", () => {
  const page = read("docs/settings.md");
  expect(Object.keys(settingsSchema.shape).filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});
