import type { PromptResponse, Usage } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import type { AgentTraits, ModelCall } from "../known/known-agent.ts";
import { countOf, noTokens } from "../pricing.ts";

/** Claude, Codex and Gemini name the model that ran, which a session's alias such as `auto` does not. */
const modelInReply = z.object({
  quota: z.object({ model_usage: z.tuple([z.object({ model: z.string() })], z.unknown()) }),
});

/** The model calls of one turn, from the best source that there is so far. */
export class TurnSpending {
  model: string | undefined;
  /** The session's total of tokens grew by this much, subagents included. */
  growth = 0;
  readonly #traits: AgentTraits | undefined;
  readonly #calls = new Map<string, ModelCall>();
  readonly #guessed = { ...noTokens };
  #context = 0;
  /** Whether the provider may have the start of the conversation in its cache. */
  #cached: boolean;
  #reply: Usage | undefined;

  constructor(traits: AgentTraits | undefined, model: string | undefined, continued: boolean) {
    this.#traits = traits;
    this.model = model;
    this.#cached = continued;
  }

  addCall(id: string, call: ModelCall): void {
    this.#calls.set(id, call);
  }

  /** A context's size is the least that its call has spent: all input, of which only the new part is uncached. */
  addContext(size: number, afterOutput: boolean): void {
    const grown = Math.max(0, size - this.#context);
    const input = this.#cached ? 0 : grown;
    const isCall = this.#traits?.updateIsCall?.(afterOutput);
    if (isCall === false) return;
    this.#guessed.input += input;
    this.#guessed.cacheRead += (isCall ? size : grown) - input;
    this.#context = isCall ? size : this.#context + grown;
    this.#cached = false;
  }

  end(reply: PromptResponse | undefined): void {
    if (reply?.usage?.totalTokens) this.#reply = this.#traits?.correctUsage?.(reply.usage) ?? reply.usage;
    this.model = modelInReply.safeParse(reply?._meta).data?.quota.model_usage[0].model ?? this.model;
  }

  calls(): ModelCall[] {
    const listed = [...this.#calls.values()];
    const whole = { model: this.model, tokens: this.#reply ? tokensOf(this.#reply) : this.#guessed };
    const useListed = listed.length > 0 && (!this.#reply || tokensIn(listed) >= tokensIn([whole]));
    const calls = useListed ? listed : [whole];
    const input = this.growth - tokensIn(calls);
    return input > 0 ? [...calls, { model: this.model, tokens: { ...noTokens, input } }] : calls;
  }
}

export function tokensIn(calls: ModelCall[]): number {
  return calls.reduce((sum, { tokens }) => sum + countOf(tokens), 0);
}

/** Agents differ on whether input includes cached tokens, and output thoughts. The total settles both. */
export function tokensOf(usage: Usage) {
  const [cacheRead, cacheWrite] = [usage.cachedReadTokens ?? 0, usage.cachedWriteTokens ?? 0];
  const { totalTokens, inputTokens, outputTokens } = usage;
  const thoughts = usage.thoughtTokens ?? 0;
  const rest = totalTokens - inputTokens - outputTokens;
  const thoughtsApart = rest === thoughts || rest >= thoughts + cacheRead + cacheWrite;
  const output = outputTokens + (thoughtsApart ? thoughts : 0);
  return { input: Math.max(0, totalTokens - output - cacheRead - cacheWrite), cacheRead, cacheWrite, output };
}
