/** Letters that Unicode does not take apart, but that people type as these. */
const plain: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

/** A text as search compares it: in lower case and without accents. Marks that make another letter, as in Thai, stay. */
export function fold(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[ßæœøłđıς]/g, (letter) => plain[letter] ?? letter)
    .normalize();
}
