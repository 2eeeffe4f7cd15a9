import { expect, test } from "vitest";
import { SignInLimit } from "./sign-in-limit.ts";

const wrong = () => Promise.reject(new Error("wrong password"));
const from = (address) => ({ address, isProxy: false });
const right = () => Promise.resolve("signed in");

test("one address cannot try many names, and does not lock other addresses out", async () => {
  const limit = new SignInLimit();
  for (let n = 0; n < 30; n++)
    await expect(limit.attempt(`name ${n}`, from("a"), wrong)).rejects.toThrow("wrong password");

  await expect(limit.attempt("ana", from("a"), right)).rejects.toThrow("Try again in 10 min");
  await expect(limit.attempt("ana", from("b"), right)).resolves.toBe("signed in");
});

test("right passwords are not counted", async () => {
  const limit = new SignInLimit();
  for (let n = 0; n < 50; n++)
    await expect(limit.attempt("ana", from("a"), right)).resolves.toBe("signed in");
});

test("many addresses together cannot go on guessing one name's password", async () => {
  const limit = new SignInLimit();
  for (let n = 0; n < 30; n++)
    await expect(limit.attempt("ana", from(n), wrong)).rejects.toThrow("wrong password");
  await expect(limit.attempt("ana", from("new"), wrong)).rejects.toThrow("Try again");
});
