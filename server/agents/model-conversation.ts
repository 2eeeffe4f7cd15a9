import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, generateText, type ModelMessage, RetryError } from "ai";
import { getGlobalDispatcher } from "undici";
import { messageOf, Refusal } from "../errors.ts";
import type { AgentTask } from "./agent-task.ts";
import type { Conversation } from "./conversation.ts";
import type { ModelAgent } from "./list-agents.ts";
import { countOf, loadPriceList, noTokens, usdFor } from "./pricing.ts";

const howToReport = "You have no tools here: end your message with the report in a fenced `json` block.";

/** Node's fetch gives up on a reply after five minutes. Here only the run's own timeout does. */
const patientFetch: typeof fetch = (url, init) => {
  const dispatcher = getGlobalDispatcher().compose(
    (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
  );
  return fetch(url, { ...init, dispatcher } as RequestInit);
};

/** A plain OpenAI-compatible endpoint. It sees the prompt and nothing else. */
export function modelConversation(agent: ModelAgent, task: AgentTask<unknown>): Conversation {
  if (!task.adviser) {
    throw new Refusal(
      "invalid",
      `"${agent.name}" is a plain model with no tools, so it can only be the Orchestrator or the Proposer. Name an agent for this step.`,
    );
  }
  const { url, api_key, model: modelId } = agent.endpoint;
  const model = createOpenAICompatible({
    name: "endpoint",
    baseURL: url,
    apiKey: api_key,
    fetch: patientFetch,
  })(modelId);
  const messages: ModelMessage[] = [];
  const spent = { ...noTokens };

  async function say(prompt: string) {
    messages.push({ role: "user", content: messages.length === 0 ? `${prompt}\n\n${howToReport}` : prompt });
    const reply = await generateText({ model, messages, abortSignal: task.signal }).catch((error) => {
      throw endpointError(agent, RetryError.isInstance(error) ? error.lastError : error);
    });
    const { inputTokens = 0, outputTokens = 0, inputTokenDetails } = reply.usage;
    const cached = inputTokenDetails.cacheReadTokens ?? 0;
    spent.input += inputTokens - cached;
    spent.cacheRead += cached;
    spent.output += outputTokens;
    const tokens = countOf(spent);
    const price = agent.endpoint.price ?? (tokens > 0 ? (await loadPriceList())(modelId) : undefined);
    task.onUsage(price ? { usd: usdFor(spent, price), tokens, estimated: true } : { usd: null, tokens });
    if (reply.reasoningText) task.log({ type: "thought", text: reply.reasoningText });
    task.log({ type: "message", text: reply.text });
    if (reply.finishReason === "length") throw new Error("The model reached its token limit.");
    if (reply.finishReason === "content-filter") throw new Error("The model refused to go on.");
    messages.push({ role: "assistant", content: reply.text });
    // Small models often leave the fence out when the report is all that they say.
    const bare = reply.text.trimStart().startsWith("{");
    return { message: bare ? `\`\`\`json\n${reply.text}` : reply.text };
  }

  return { say, howToReport };
}

function endpointError({ name }: ModelAgent, error: unknown): Error {
  const call = APICallError.isInstance(error) ? error : undefined;
  return Object.assign(new Error(`The model "${name}" gave an error: ${messageOf(error)}`), {
    code: call?.statusCode,
    data: { retryAfter: call?.responseHeaders?.["retry-after"] },
  });
}
