import { join } from "node:path";
import { fileMatches, type KnownAgent } from "./known-agent.ts";

export const opencode: KnownAgent = {
  name: "opencode",
  label: "OpenCode",
  acpName: "OpenCode",
  command: ["opencode", "acp"],
  npmPackage: "opencode-ai",
  // It has no mode that asks. This is merged over the user's own configuration.
  env: () => ({ OPENCODE_PERMISSION: JSON.stringify({ edit: "ask", bash: "ask", webfetch: "ask" }) }),
  signIn: "Run `opencode auth login`.",
  keyFiles: (env, home) =>
    ["auth.json", "mcp-auth.json"].map((name) =>
      join(env.XDG_DATA_HOME ?? join(home, ".local", "share"), "opencode", name),
    ),
  signedIn(env, home) {
    const folder = join(env.XDG_DATA_HOME ?? join(home, ".local", "share"), "opencode");
    // It also takes any provider's variables, and has models that need no account.
    return fileMatches(join(folder, "auth.json"), /"type"/) || null;
  },
  isReportTool: (call) => call.kind === "other" && call.title === "flow_submit_result",
};
