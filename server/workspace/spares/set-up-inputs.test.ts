import { relative } from "node:path";
import { expect, test } from "vitest";
import { tempFolder, writeFiles } from "../../../test/git.ts";
import { pathsNamedIn } from "./set-up-inputs.ts";

test.each([
  ["npm ci && ls /usr/bin https://example.com/a", []],
  ['cp "$PROJECT_DIR/.env" .', [".env"]],
  ['cp "$PROJECT_DIR/missing" . || true', ["missing"]],
  ['cp $PROJECT_DIR/.env "$PROJECT_DIR"/config/local.yml .', [".env", "config/local.yml"]],
  ["cp PROJECT/config/local.yml .", ["config/local.yml"]],
  ['cp "$PROJECT_DIR"/config/lo* .', ["config"]],
  ['cp "$PROJECT_DIR/config/$STAGE.yml" .', ["config"]],
  ['cp "$PROJECT_DIR/my keys/a" .', [""]],
  ['cd "$PROJECT_DIR" && ls', [""]],
  ['sh "$PROJECT_DIR/config/set-up.sh"', [""]],
  ["copy(process.env.PROJECT_DIR + name)", [""]],
])("%s watches %j", (text, expected) => {
  const projectPath = tempFolder();
  writeFiles(projectPath, { ".env": "", "config/local.yml": "" });
  const found = pathsNamedIn(text.replace("PROJECT/", `${projectPath}/`), {
    projectPath,
    boundary: { read: [], write: [] },
  });
  expect(found.map((path) => relative(projectPath, path))).toEqual(expected);
});
