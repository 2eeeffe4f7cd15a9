import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lastJsonBlock } from "./json-block.ts";

test.each([
  ["```json\n1\n```\nor rather\n```json\n2\n```\nThanks", "2"],
  ["```json\n1\n```\n```sh\nls\n```", "1"],
  ["Done.```JSON\r\n{}\r\n```", "{}"],
  ['```json {"a": 1}```', '{"a": 1}'],
  ["  ````json\n  {}\n  ````", "{}"],
  ["~~~json\n{}\n~~~", "{}"],
  ["```json\n{}", "{}"],
  ['```json\n{"a\n```\n```json\n{}\n```', "{}"],
  ["I will end with a ```json block.", undefined],
  ["```jsonc\n{}\n```", undefined],
  ['{"result": 1}', undefined],
])("in %j the block is %j", (message, block) => {
  expect(lastJsonBlock(message)).toBe(block);
});

test("a result comes through whatever fences and quotes it holds", () => {
  const unit = fc.constantFrom("```", "```json", "~~~json", "\n", '"', "\\", "{", "}", " ", "a");
  const property = fc.property(fc.string({ unit }), fc.constantFrom(0, 2), (result, indent) => {
    const block = JSON.stringify({ result }, null, indent);
    expect(lastJsonBlock(`Here:\n\`\`\`json\n${block}\n\`\`\`\nBye`)).toBe(block);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
