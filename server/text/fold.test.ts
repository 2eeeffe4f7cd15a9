import { expect, test } from "vitest";
import { fold } from "./fold.ts";

test.each([
  ["Naïve", "naive"],
  ["nai\u0308ve", "naive"],
  ["İstanbul Łódź Straße", "istanbul lodz strasse"],
  ["Tiếng Việt", "tieng viet"],
  ["ΟΔΌΣ", "οδοσ"],
  ["ﬁle Ａ", "file a"],
  ["がぎ 한글 น้ำ", "がぎ 한글 น้ํา"],
])("%s is searched as %s", (text, folded) => {
  expect(fold(text)).toBe(folded);
});
