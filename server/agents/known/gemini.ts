import { join } from "node:path";
import { z } from "zod";
import { fileMatches, type KnownAgent } from "./known-agent.ts";

const reportMeta = z.object({
  "gemini-cli": z.object({
    mcp: z.object({ server_name: z.literal("flow"), tool_name: z.literal("submit_result") }),
  }),
});

export const gemini: KnownAgent = {
  name: "gemini",
  label: "Gemini",
  acpName: "gemini-cli",
  command: ["gemini", "--acp"],
  npmPackage: "@google/gemini-cli",
  // In a folder that it does not trust, such as each new worktree, it ignores the report tool.
  env: () => ({ GEMINI_CLI_TRUST_WORKSPACE: "true" }),
  signIn: "Run `gemini` once and sign in, or set GEMINI_API_KEY.",
  keyFiles: (env, home) =>
    ["oauth_creds.json", ".env"].map((name) => join(env.GEMINI_CLI_HOME ?? home, ".gemini", name)),
  signedIn(env, home) {
    const folder = join(env.GEMINI_CLI_HOME ?? home, ".gemini");
    if (env.GEMINI_API_KEY || env.GOOGLE_API_KEY) return true;
    if (fileMatches(join(folder, "oauth_creds.json"), /token/)) return true;
    if (fileMatches(join(folder, ".env"), /API_KEY/)) return true;
    return fileMatches(join(folder, "settings.json"), /selectedType/) ? null : false;
  },
  mode: () => "default",
  isReportTool: (call) => reportMeta.safeParse(call._meta).success,
};
