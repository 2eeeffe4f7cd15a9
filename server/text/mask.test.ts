import { hash } from "node:crypto";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { Mask } from "./mask.ts";

const madeUp = (seed, length = 40) => hash("sha512", String(seed), "base64url").slice(0, length);
const odd = `${madeUp(1, 12)} "a/b\\c+d&é?~>>${madeUp(2, 12)}`;
const long = madeUp(3, 80) + madeUp(4, 28);
const pem = ["-----BEGIN THING-----", madeUp(5, 64), madeUp(6, 30), "-----END THING-----"].join("\n");
const mask = new Mask([odd, long, pem, "short"]);
const base64 = (text) => Buffer.from(text).toString("base64");

test.for([
  ["as it is", odd],
  ["in JSON", JSON.stringify(odd).slice(1, -1)],
  ["in JSON inside JSON", JSON.stringify(JSON.stringify(odd)).slice(3, -3)],
  ["in ASCII JSON", JSON.stringify(odd).slice(1, -1).replace("é", "\\u00e9")],
  ["in a URL", encodeURIComponent(odd)],
  ["in a form", new URLSearchParams({ a: odd }).toString().slice(2)],
  ["in base64", base64(odd)],
  ["in base64 with a newline", base64(`${odd}\n`)],
  ["in base64url", Buffer.from(odd).toString("base64url")],
  ["over several lines", pem],
  ["as one of its lines", madeUp(6, 30)],
])("a secret %s is hidden", ([, form]) => {
  expect(mask.text(`<${form}>`)).toBe("<[hidden]>");
});

test("a secret is hidden inside base64 at any offset, and in the lines of the base64 program", () => {
  for (const user of ["a", "ab", "abc"])
    expect(mask.text(base64(`${user}:${long}@`))).toMatch(/^.{2,7}\[hidden\].{1,5}$/);
  expect(mask.text(execaSync("base64", { input: `${long}\n` }).stdout)).toMatch(/^(\[hidden\]\n?)+$/);
});

test("other text is left as it is", () => {
  const text = `short -----BEGIN THING----- ${long.slice(0, 20)} $& 😀`;
  expect(mask.text(text)).toBe(text);
});

test("data keeps its shape", () => {
  const data = { result: [{ [long]: "a result" }, 123456789, 7, null, true] };
  expect(new Mask([long, "result", "123456789"]).data(data)).toEqual({
    result: [{ "[hidden]": "a [hidden]" }, "[hidden]", 7, null, true],
  });
});

test("however text is split, a stream gives what the whole text gives, also where secrets overlap", () => {
  const secrets = ["ababab", "abababba", "bbaabb", "aaaaaa"];
  const overlapping = new Mask(secrets);
  for (let seed = 0; seed < 500; seed++) {
    const bytes = [...hash("sha512", String(seed), "buffer")];
    const text = bytes.map((byte) => "ab"[byte & 1]).join("");
    const stream = overlapping.stream();
    const pieces = text.match(new RegExp(`.{1,${1 + (seed % 9)}}`, "g"));
    const shown = pieces.map((piece) => stream.write(piece)).join("") + stream.end();
    expect(shown).toBe(overlapping.text(text));
    expect(secrets.filter((secret) => shown.includes(secret))).toEqual([]);
  }
});

test("a stream holds back only what may start a secret", () => {
  const stream = mask.stream();
  expect([stream.write("ready\n"), stream.write(`key ${long.slice(0, 9)}`), stream.end()]).toEqual([
    "ready\n",
    "key ",
    long.slice(0, 9),
  ]);
});
