import { Refusal } from "../errors.ts";
import { shorten } from "./shorten.ts";
import { quote } from "./wording.ts";

/** A decimal number as its significant digits and their power of ten, the same for `1.50` and `15e-1`. */
function canonical(source: string): string {
  const [, whole = "", fraction = "", exponent = "0"] =
    /(\d*)\.?(\d*)(?:e(.+))?$/iy.exec(source.replace(/^[-+]/, "")) ?? [];
  const digits = (whole + fraction).replace(/^0+/, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return end === 0
    ? "0"
    : `${digits.slice(0, end)}e${Number(exponent) - fraction.length + digits.length - end}`;
}

/** Why the number written as `source` would be changed by reading it, or undefined if it would not. */
export function inexactNumber(source: string): string | undefined {
  if (source.length <= 15 && !/e/i.test(source)) return undefined;
  const value = Number(source);
  if (Number.isSafeInteger(value) && /^0[xo]/.test(source)) return undefined;
  // Many programs print a fraction with 17 digits, such as 0.10000000000000001 for 0.1.
  const forms = Number.isInteger(value) ? [String(value)] : [String(value), value.toPrecision(17)];
  if (Number.isFinite(value) && forms.map(canonical).includes(canonical(source))) return undefined;
  return `${shorten(source, 40)} cannot be kept exactly as a number; put it in quotes`;
}

/**
 * `JSON.parse` for text from outside. It throws a `Refusal` where that would round a number or drop a duplicate key,
 * and a `SyntaxError` as usual. With `numbersAsText`, such a number is kept as text instead.
 */
export function parseExactJson(text: string, { numbersAsText = false } = {}): ReturnType<typeof JSON.parse> {
  const value = JSON.parse(text);
  const token = /["{}]|-?\d[\d.eE+-]*/g;
  const colon = /\s*:/y;
  const keys: Set<string>[] = [];
  let rewritten = "";
  let copied = 0;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    const { 0: source, index } = found;
    if (source === "{") keys.push(new Set());
    else if (source === "}") keys.pop();
    else if (source === '"') {
      token.lastIndex = endOfString(text, index);
      colon.lastIndex = token.lastIndex;
      if (!colon.test(text)) continue;
      const key: string = JSON.parse(text.slice(index, token.lastIndex));
      if (keys.at(-1)?.has(key)) throw new Refusal("invalid", `the key ${quote(key)} is given twice`);
      keys.at(-1)?.add(key);
    } else {
      const problem = inexactNumber(source);
      if (!problem) continue;
      if (!numbersAsText) throw new Refusal("invalid", problem);
      rewritten += `${text.slice(copied, index)}"${source}"`;
      copied = token.lastIndex;
    }
  }
  return rewritten ? JSON.parse(rewritten + text.slice(copied)) : value;
}

/** For text that a library will parse: why that would change it. Syntax errors are left to the library. */
export function inexactJson(text: string): Refusal | undefined {
  try {
    parseExactJson(text);
    return undefined;
  } catch (error) {
    return error instanceof Refusal ? error : undefined;
  }
}

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
  return at + 1;
}
