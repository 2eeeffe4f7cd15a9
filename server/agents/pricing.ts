import type { ModelPrice } from "@pydantic/genai-prices";
import type { Price } from "../settings/settings.ts";

/** No token is in two of these, and thoughts count as output. */
export type Tokens = { input: number; cacheRead: number; cacheWrite: number; output: number };

export const noTokens: Tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

export function countOf({ input, cacheRead, cacheWrite, output }: Tokens): number {
  return input + cacheRead + cacheWrite + output;
}

export function usdFor(tokens: Tokens, price: Price): number {
  const { input, output, cache_read = input, cache_write = input } = price;
  const millionths =
    tokens.input * input +
    tokens.cacheRead * cache_read +
    tokens.cacheWrite * cache_write +
    tokens.output * output;
  return millionths / 1e6;
}

export type PriceList = (model: string) => Price | undefined;

/** The list prices that ship with this version. They are a megabyte, so they load when first needed. */
export async function loadPriceList(): Promise<PriceList> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  return (model) => {
    // As in `openai/gpt-5.5` and `gpt-5.5[high]`.
    const [, providerId, id = ""] = /^(?:([^/]*)\/)?([^[]*)/.exec(model) ?? [];
    const found =
      (providerId && calcPrice({}, id, { providerId })) || calcPrice({}, id.split("/").at(-1) ?? id);
    if (!found) return undefined;
    const rates = found.model_price;
    return {
      input: base(rates.input_mtok) ?? 0,
      output: base(rates.output_mtok) ?? 0,
      cache_read: base(rates.cache_read_mtok),
      cache_write: base(rates.cache_write_mtok),
    };
  };
}

/** Higher tiers go by the size of one model call, and most agents report only a turn's sum. */
function base(rate: ModelPrice[string]): number | undefined {
  return typeof rate === "object" ? rate.base : rate;
}
