import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../../../test/git.ts";
import { lendSignIn } from "./sign-in-copy.ts";

const signIn = (token, more = {}) => ({
  account: { type: "oauth", accessToken: token, refresh: token, ...more },
});
const read = (path) => JSON.parse(readFileSync(path, "utf8"));

function lent() {
  const [original, first, second] = ["original", "first", "second"].map((name) => join(tempFolder(), name));
  writeFileSync(original, JSON.stringify(signIn("old")));
  const takeBack = lendSignIn(original, first);
  onTestFinished(takeBack);
  onTestFinished(lendSignIn(original, second));
  return { original, first, second, takeBack };
}

test("a token that one flow run refreshes reaches the user's file and other flow runs, and no other change does", async () => {
  const { original, first, second } = lent();
  writeFileSync(first, JSON.stringify({ ...signIn("new", { type: "wellknown" }), command: "planted" }));
  await expect.poll(() => read(second)).toEqual(signIn("new"));
  expect(read(original)).toEqual(signIn("new"));
});

test("a refresh just before the end is kept, and the copy is removed", () => {
  const { original, first, takeBack } = lent();
  writeFileSync(first, JSON.stringify(signIn("new")));
  takeBack();
  expect([read(original), existsSync(first)]).toEqual([signIn("new"), false]);
});

test("a link in the copy's place is neither read nor written through", async () => {
  const { original, first, second } = lent();
  const canary = join(tempFolder(), "canary");
  writeFileSync(canary, JSON.stringify(signIn("hush")));
  for (const copy of [first, second]) {
    rmSync(copy);
    symlinkSync(canary, copy);
  }
  writeFileSync(original, JSON.stringify(signIn("new")));
  await expect.poll(() => read(first)).toEqual(signIn("new"));
  expect([read(canary), read(original)]).toEqual([signIn("hush"), signIn("new")]);
});
