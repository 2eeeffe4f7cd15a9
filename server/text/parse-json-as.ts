import type { ZodType } from "zod";

/** Undefined where the text is not JSON, or does not fit the schema. */
export function parseJsonAs<Value>(schema: ZodType<Value>, text: string): Value | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
