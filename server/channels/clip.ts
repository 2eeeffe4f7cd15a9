/** One line of at most `length` characters, with an ellipsis where it was cut. */
export function clip(text: string, length: number): string {
  const line = text.toWellFormed().replace(/[\s\p{Cc}]+/gu, " ");
  const characters = Array.from(line.trim().slice(0, 2 * length + 1));
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}
