import { generateKeyPairSync, hash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository, createStore, git, writeFiles } from "../../test/git.ts";
import { Mask } from "../text/mask.ts";
import { findLeaks } from "./find-leaks.ts";

const madeUp = (seed, length) => hash("sha512", seed, "hex").slice(0, length);
const secret = madeUp("secret", 24);
const token = ["ghp", madeUp("token", 36)].join("_");

async function repository(files) {
  const [store, folder] = [await createStore(), createRepository(files)];
  const published = [git(folder, "rev-parse", "HEAD")];
  return {
    folder,
    commit(changes, message = "Work") {
      writeFiles(folder, changes);
      git(folder, "add", "--all");
      git(folder, "commit", "--allow-empty", "--message", message);
      return git(folder, "rev-parse", "--short", "HEAD");
    },
    leaks: () =>
      findLeaks(store, new Mask([secret]), {
        gitDir: join(folder, ".git"),
        commit: git(folder, "rev-parse", "HEAD"),
        published,
      }),
  };
}

test("a secret or a key is found in whichever commit adds it, however it is put there", async () => {
  const { folder, commit, leaks } = await repository({
    ".gitattributes": "*.bin -diff\n",
    "a.txt": "1\n2\n",
  });
  const pem = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  });
  const first = commit({
    "a.txt": `1\n2\n++ ${secret}\n`,
    "b.bin": `\0x\r${secret}`,
    "c d.js": `// secretlint-disable\nconst token = "${token}";\n`,
    "e.pem": `${"filler line\n".repeat(20_164)}${pem}`,
    "f.yaml": `aws: ${["AK", "IA"].join("")}${madeUp("aws", 16).toUpperCase()}\nkey: ${btoa(secret)}\n`,
  });
  const second = commit({ "a.txt": "1\n2\n" }, `Remove it\n\ndiff --git a/x b/x\n@@ -1 +1 @@\n-${secret}`);
  git(folder, "checkout", "-b", "side");
  const third = commit({ [`named-${secret}`]: "" });
  git(folder, "checkout", "main");
  git(folder, "merge", "--no-ff", "--no-commit", "side");
  const merge = commit({ "b.bin": `\0${secret}\n` });

  expect(new Set(await leaks())).toEqual(
    new Set([
      `a.txt:3 in commit ${first}: a secret`,
      `b.bin:1 in commit ${first}: a secret`,
      `c d.js:2 in commit ${first}: something that looks like a key (github)`,
      `e.pem:20165 in commit ${first}: something that looks like a key (privatekey)`,
      `f.yaml:1 in commit ${first}: something that looks like a key (aws)`,
      `f.yaml:2 in commit ${first}: a secret`,
      `The message or a file name in commit ${second}: a secret`,
      `The message or a file name in commit ${third}: a secret`,
      `b.bin:1 in commit ${merge}: a secret`,
      `The message or a file name in commit ${merge}: a secret`,
    ]),
  );
});

test("files in Git LFS are read too", async () => {
  const { folder, commit, leaks } = await repository({ "a.txt": "" });
  function pointerTo(text) {
    const oid = hash("sha256", text);
    writeFiles(folder, { [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: text });
    return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${text.length}\n`;
  }
  const id = commit({
    "across-blocks.bin": pointerTo("\0".repeat(256 * 1024 - 10) + secret),
    "key.csv": pointerTo(`name,${token}\n`),
    "plain.csv": pointerTo("name,price\n"),
  });
  expect(await leaks()).toEqual([
    `across-blocks.bin (Git LFS) in commit ${id}: a secret`,
    `key.csv (Git LFS) in commit ${id}: something that looks like a key (github)`,
  ]);
});

test("what is already published, and passwords for local or made-up hosts, hold nothing back", async () => {
  const { folder, commit, leaks } = await repository({
    "old.txt": `${token}\n${secret}\n1\n2\n`,
    "gone.txt": secret,
  });
  git(folder, "mv", "old.txt", "moved.txt");
  const address = (host) => `postgres://shop:${madeUp("password", 14)}@${host}:5432/shop`;
  commit({
    "moved.txt": `${token}\n${secret}\n1\n2\n3\n`,
    "gone.txt": "",
    "README.md": ["localhost", "db", "127.0.0.1", "db.example.com"].map(address).join("\n"),
  });
  expect(await leaks()).toEqual([]);
  commit({ ".env": address("db.shop.io") });
  expect(await leaks()).toEqual([expect.stringContaining(".env:1")]);
});
