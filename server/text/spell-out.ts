/** Controls, and marks that reorder or hide text. Tabs and line feeds show as themselves. */
export const UNSEEN = /((?![\t\n])[\p{Cc}\p{Cf}])/gu;

/** Writes each character that would not show as its code, such as `\u{202e}`. */
export function spellOut(text: string): string {
  return text.replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
