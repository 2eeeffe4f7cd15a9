import { z } from "zod";
import type { AgentTraits } from "../known/known-agent.ts";
import { modelCall, opencodeTraits } from "../known/opencode.ts";

const ownCall = modelCall.extend({ subagent: z.literal(false) });

const qwenUsage = z.object({
  usage: z.object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    totalTokens: z.number(),
    thoughtTokens: z.number().optional(),
    cachedReadTokens: z.number().optional(),
  }),
});

/** The registry's agents that the real-agent suite has run: the version, and where each departs from the usual. */
export const testedAgents: Record<string, { version: string; traits?: AgentTraits }> = {
  cline: { version: "3.0.76", traits: { isEdit: ({ title }) => /^apply_patch(:|$)/.test(title ?? "") } },
  "github-copilot-cli": { version: "1.0.102", traits: { usageAddsUp: true, endsTurnAtDenial: true } },
  kilo: {
    version: "7.7.7",
    traits: {
      ...opencodeTraits("KILO_CONFIG_CONTENT"),
      // It adds a subagent's cost to the call that started it.
      usageNews: { "_needs_you/model_call": (params) => ownCall.safeParse(params).data },
    },
  },
  "qwen-code": {
    version: "0.35.1",
    traits: {
      // Otherwise it calls its model before the report tool has started.
      env: () => ({ QWEN_CODE_LEGACY_MCP_BLOCKING: "1" }),
      isReportTool: (call) => call._meta?.toolName === "mcp__flow__submit_result",
      usageInUpdate: (meta) => qwenUsage.safeParse(meta).data?.usage,
    },
  },
};
