import { expect, onTestFinished, test, vi } from "vitest";
import which from "which";
import { tempFolder, writeFiles } from "../../test/git.ts";
import { findForge } from "./find-forge.ts";
import { readOrigin } from "./origin.ts";

const forges = {
  "git.example": { kind: "gitea", token: "t" },
  "lan:3000": { kind: "gitea", token: "t" },
  "corp.example": { kind: "github", token: "t" },
};

async function find(address) {
  const origin = await readOrigin(address);
  const forge = origin && findForge(origin, forges, { GH_TOKEN: "t" });
  return forge && `${forge.apiUrl} ${forge.siteUrl}/${forge.repository}`;
}

test.each([
  ["git@github.com:a/b.git", "https://api.github.com https://github.com/a/b"],
  ["ssh://git@ssh.github.com:443/a/b.git", "https://api.github.com https://github.com/a/b"],
  ["http://www.GitHub.com/a/b.js/", "https://api.github.com https://github.com/a/b.js"],
  ["git+ssh://git@git.example:2222/a/b", "https://git.example/api/v1 https://git.example/a/b"],
  ["http://git.example:8080/a/b", "https://git.example/api/v1 https://git.example/a/b"],
  ["https://corp.example/a/b", "https://corp.example/api/v3 https://corp.example/a/b"],
  ["git@lan:a/b.git", "https://lan:3000/api/v1 https://lan:3000/a/b"],
  ["https://lan/a/b", null],
  ["https://github.com.example/a/b", null],
  ["/srv/git/a/b", null],
])("the token for %s goes only to the address in the settings", async (origin, addresses) => {
  expect(await find(origin)).toBe(addresses);
});

test.runIf(which.sync("ssh", { nothrow: true }))(
  "an alias in the SSH config leads to its host's forge",
  async () => {
    const home = tempFolder();
    writeFiles(home, {
      ".ssh/config": `Include ${home}/more\nHost work\n  HostName ssh.github.com\n  Port 443\n`,
      more: "Host nas-*\n  HostName LAN\n",
    });
    vi.stubEnv("HOME", home);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await find("work:a/b.git")).toBe("https://api.github.com https://github.com/a/b");
    expect(await find("git@nas-1:a/b.git")).toBe("https://lan:3000/api/v1 https://lan:3000/a/b");
    expect(await find("git@other:a/b.git")).toBe(null);
  },
);
