import type { PromptResponse, Usage, UsageUpdate } from "@agentclientprotocol/sdk/unstable";
import type { AgentUsage } from "../agent-task.ts";
import type { AgentTraits, ModelCall, UsageNews } from "../known/known-agent.ts";
import type { ProgramAgent } from "../list-agents.ts";
import { countOf, type PriceList, usdFor } from "../pricing.ts";
import { TurnSpending, tokensIn, tokensOf } from "./turn-spending.ts";

/** The agent's running totals for a session. `totalTokens` is null until it has given one. */
export type Totals = { totalUsd: number; totalTokens: number | null };

type Options = Pick<ProgramAgent, "price" | "costTotal"> & {
  traits: AgentTraits | undefined;
  model: string | undefined;
  /** Whether the session has had turns before this run. */
  continued: boolean;
  /** A plugin of ours reports the cost of each call, so the agent's own total would count it twice. */
  hasPlugin: boolean;
  totals: Totals;
  priceList: PriceList | undefined;
  onUsage(usage: AgentUsage): void;
  onTotals(totals: Totals): void;
};

/**
 * Works out what this run has spent. A price in the settings counts first, then the cost that the
 * agent reports, and then the list price of its tokens.
 */
export class UsageMeter {
  readonly #options: Options;
  readonly #totals: Totals;
  /** `paid` where the agent's own cost covers the turn. */
  readonly #turns: { spending: TurnSpending; paid: boolean }[] = [];
  #reportedUsd: number | undefined;
  #reportedTurns = 0;
  #namesCost = false;
  #lastReply: Usage | null | undefined;
  /** Claude saves its totals as it exits. After a kill they go back, so the next turn is priced from its tokens. */
  #rewound = false;

  constructor(options: Options) {
    this.#options = options;
    const { totals, costTotal, continued } = options;
    this.#totals = {
      totalUsd: costTotal === "session" ? totals.totalUsd : 0,
      totalTokens: continued ? totals.totalTokens : 0,
    };
  }

  beginTurn(): void {
    const { traits, continued, costTotal } = this.#options;
    const last = this.#turns.at(-1)?.spending;
    const spending = new TurnSpending(traits, last?.model ?? this.#options.model, continued || Boolean(last));
    this.#turns.push({ spending, paid: false });
    if (costTotal === "turn") this.#totals.totalUsd = 0;
  }

  /** An update that comes after its turn's end still counts. One before the first turn is a replay. */
  add({ used, cost }: UsageUpdate, afterOutput: boolean): void {
    const spending = this.#turns.at(-1)?.spending;
    if (!spending) return;
    spending.addContext(used, afterOutput);
    if (cost?.currency.toUpperCase() === "USD" && !this.#options.hasPlugin) this.#addCost(cost.amount);
    this.#report();
  }

  addCall(usage: Usage): void {
    const model = this.#turns.at(-1)?.spending.model;
    this.addNews({ id: crypto.randomUUID(), model, tokens: tokensOf(usage) });
  }

  addNews(news: UsageNews): void {
    const spending = this.#turns.at(-1)?.spending;
    if (!spending) return;
    if ("id" in news) spending.addCall(news.id, news);
    else {
      const before = this.#totals.totalTokens;
      if (before !== null) spending.growth += news.totalTokens - before;
      this.#rewound = before !== null && spending.growth < tokensIn(spending.calls());
      this.#totals.totalTokens = news.totalTokens;
      this.#options.onTotals(this.#totals);
    }
    this.#report();
  }

  /** A prompt that was turned away at once has cost nothing, and must not make the cost unknown. */
  endTurn(reply: PromptResponse | undefined, begun: boolean): void {
    const before = this.#options.traits?.usageAddsUp && this.#lastReply;
    this.#lastReply = reply?.usage ?? this.#lastReply;
    this.#turns
      .at(-1)
      ?.spending.end(reply?.usage && before ? { ...reply, usage: since(before, reply.usage) } : reply);
    this.#report(Boolean(reply) || begun);
  }

  #addCost(total: number): void {
    this.#namesCost = true;
    // With tokens, zero is what an agent says when it has no price for its model.
    if (total <= 0) return;
    const before = this.#totals.totalUsd;
    if (total < before && this.#reportedUsd !== undefined) return;
    this.#totals.totalUsd = total;
    this.#options.onTotals(this.#totals);
    this.#reportedUsd ??= 0;
    const covered = this.#turns.slice(this.#reportedTurns);
    this.#reportedTurns = this.#turns.length;
    if (this.#rewound) return;
    // A total that is lower in a new process has begun again.
    this.#reportedUsd += total < before ? total : total - before;
    for (const turn of covered) turn.paid = true;
  }

  #report(evenIfNothing = false): void {
    const usage = this.#usage();
    if (evenIfNothing || usage.tokens > 0 || usage.usd) this.#options.onUsage(usage);
  }

  #usage(): AgentUsage {
    const { price } = this.#options;
    const tokens = tokensIn(this.#turns.flatMap(({ spending }) => spending.calls()));
    const unpaid = this.#turns.flatMap(({ spending, paid }) => (paid && !price ? [] : spending.calls()));
    let usd = price && tokens > 0 ? 0 : this.#reportedUsd;
    if (this.#namesCost && tokens === 0) usd ??= 0;
    let estimated = false;
    for (const call of unpaid.filter((each) => countOf(each.tokens) > 0)) {
      const own = price ? undefined : call.usd;
      const cost = own || this.#estimate(call);
      if (cost === undefined && this.#reportedUsd === undefined) return { usd: null, tokens };
      usd = (usd ?? 0) + (cost ?? 0);
      estimated ||= !own && cost !== undefined;
    }
    // An agent that reports no tokens can still be declared free.
    if (price?.input === 0 && price.output === 0) usd = 0;
    return {
      usd: usd === undefined ? null : Number(usd.toFixed(10)),
      tokens,
      ...(estimated && { estimated }),
    };
  }

  #estimate({ model, tokens }: ModelCall): number | undefined {
    const { traits, priceList } = this.#options;
    const price =
      this.#options.price ?? (model ? priceList?.(traits?.pricedAs?.(model) ?? model) : undefined);
    return price && usdFor(tokens, price);
  }
}

function since(before: Usage, now: Usage): Usage {
  const counts = [
    "totalTokens",
    "inputTokens",
    "outputTokens",
    "thoughtTokens",
    "cachedReadTokens",
    "cachedWriteTokens",
  ] as const;
  const added = { ...now };
  for (const name of counts) added[name] = (now[name] ?? 0) - (before[name] ?? 0);
  return added;
}
