import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const prose = (page) => readFileSync(page, "utf8").replaceAll(/^ *```[\s\S]*?^ *```/gm, "");

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link between the docs leads to a file and a heading", () => {
  const broken = globSync(["*.md", "docs/*.md"]).flatMap((page) =>
    [...prose(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"#]*)(?:#([^)]*))?/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  const readme = readFileSync("README.md", "utf8");
  expect(globSync("docs/*.md").filter((page) => !readme.includes(`(${page})`))).toEqual([]);
});
