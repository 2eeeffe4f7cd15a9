import type { ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import type { Rule } from "../../engine/permission.ts";
import { Refusal } from "../../errors.ts";
import { grantFor } from "../../processes/network/host-rules.ts";
import { parseHost } from "../../settings/hosts.ts";
import { quote } from "../../text/wording.ts";
import { firstWordsOfEach } from "./first-words.ts";

/** Variables change what a command does, wherever they are given. */
const setsVariables = /^env(?:ironment)?$/i;

export function rulesForCommand(command: string, input: object): Rule[] | undefined {
  if (Object.keys(input).some((name) => setsVariables.test(name))) return undefined;
  return firstWordsOfEach(command)?.map((value) => ({ kind: "command", value }));
}

export function rulesForSite({ hostname, port, protocol }: URL): Rule[] | undefined {
  const host = parseHost(`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`);
  return host && !host.name.startsWith("*") ? [{ kind: "host", value: grantFor(host) }] : undefined;
}

/** Where Codex and Gemini name an MCP tool. */
const mcpTool = z.union([
  z
    .object({
      _meta: z.object({ is_mcp_tool_call: z.literal(true) }),
      rawInput: z.object({ server: z.string(), tool: z.string() }),
    })
    .transform(({ rawInput }) => [rawInput.server, rawInput.tool]),
  z
    .object({
      _meta: z.object({
        "gemini-cli": z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) }),
      }),
    })
    .transform(({ _meta: { "gemini-cli": meta } }) => [meta.mcp.server_name, meta.mcp.tool_name]),
]);

/** An MCP tool gets the name that Claude gives it, so that one rule serves those agents alike. */
export function rulesForTool(call: ToolCallUpdate): Rule[] | undefined {
  const mcp = mcpTool.safeParse(call).data;
  // A rule for a tool that runs commands would cover every command.
  if (!mcp && call.kind === "execute") return undefined;
  // Qwen Code names its tool here, and its title is the model's own words.
  const named = z.string().safeParse(call._meta?.toolName).data;
  const value = mcp ? ["mcp", ...mcp].join("__") : call.name || named || call.title;
  return value && value.length <= 200 ? [{ kind: "tool", value }] : undefined;
}

/** Refuses a rule that no card could have offered, since it would cover nothing or too much. */
export function checkRule({ kind, value }: Rule): Rule {
  const host = kind === "host" ? parseHost(value) : undefined;
  if (host && !host.name.startsWith("*")) return { kind, value: grantFor(host) };
  const words = kind === "command" ? firstWordsOfEach(value) : undefined;
  if (words?.length === 1 && words[0] === value) return { kind, value };
  if (kind === "tool" && /^\P{Cc}{1,200}$/u.test(value)) return { kind, value };
  const wanted = {
    command: `the first words of one command, such as ${quote(words?.[0] ?? "npm test")}`,
    host: 'one host, such as "docs.example.com"',
    tool: "a tool's name",
  };
  throw new Refusal("invalid", `${quote(value)} cannot be a rule. Give ${wanted[kind]}.`);
}
