import { expect, test } from "vitest";
import { z } from "zod";
import { createRepository } from "../../test/git.ts";
import { connectTo, startGitHub } from "../../test/github.ts";
import { RetryLater } from "../errors.ts";

async function connected() {
  const github = await startGitHub(createRepository());
  const { api } = await connectTo(github);
  return { github, api, read: () => api.get(z.unknown(), "/repos/team/shop/thing") };
}

test("each way of saying that the rate is limited gives the time to try again", async () => {
  const { github, read } = await connected();
  const reset = Math.floor(Date.now() / 1000) + 3000;
  for (const [seconds, ...reply] of [
    [600, 403, { message: "Wait" }, { "retry-after": "600" }],
    [
      3000,
      403,
      { message: "API rate limit exceeded" },
      { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset },
    ],
    [60, 403, { message: "You have exceeded a secondary rate limit." }],
    [60, 429, ""],
  ]) {
    github.routes["GET /thing"] = reply;
    const before = Date.now();
    const error = await read().catch((error) => error);
    expect(error).toBeInstanceOf(RetryLater);
    expect((error.until - before) / 1000).toBeCloseTo(seconds, -2);
  }
  github.routes["GET /thing"] = [
    403,
    { message: `No, ${github.token}` },
    { "x-accepted-github-permissions": "pull_requests=write" },
  ];
  await expect(read()).rejects.toThrow(
    /403: No, \[token\]\. Check that the token .* \(pull_requests=write\)/,
  );
});

test("a server error is tried again, and a reply of the wrong shape names the setting", async () => {
  const { github, api, read } = await connected();
  const replies = [
    [502, "Bad gateway"],
    [200, { fine: true }],
    [200, "<html>"],
  ];
  github.routes["GET /thing"] = () => replies.shift();
  expect(await read()).toEqual({ fine: true });
  await expect(api.get(z.object({}), "/repos/team/shop/thing")).rejects.toThrow(
    "Check the kind and the API address",
  );
});

test("every page is read, from the address in the settings whatever the link names", async () => {
  const { github, api } = await connected();
  const link = '<http://public.invalid/repos/team/shop/things?page=2>; rel="next"';
  github.routes["GET /things"] = ({ page }) => (page ? [200, [3]] : [200, [1, 2], { link }]);
  expect(await api.list(z.int(), "/repos/team/shop/things")).toEqual([1, 2, 3]);
});
