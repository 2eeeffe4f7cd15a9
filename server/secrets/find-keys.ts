import { extname } from "node:path";
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules as recommended } from "@secretlint/secretlint-rule-preset-recommend";

// It would keep every measurement for as long as the server runs.
secretLintProfiler.setEnabled(false);

const rules = recommended
  // With this one, an agent could turn the check off by a comment.
  .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
  .map((rule) => ({
    id: rule.meta.id,
    rule,
    options: { enableIDScanRule: true },
    allowMessageIds: ["AWSAccountID"],
  }));

/** Tests and docs are full of passwords for this machine, a container, or a made-up host. */
const sampleAddress = /@(?:127\.[\d.]+|[\w-]+|[\w.-]*\b(?:example(?:\.\w+)?|test|local|invalid))(?![\w.@-])/;

/** Where a text has something that looks like a key: the line, counted from 0, and the kind of key. */
export async function findKeys(path: string, content: string): Promise<{ line: number; kind: string }[]> {
  const { messages } = await lintSource({
    source: { filePath: path, ext: extname(path), content, contentType: "text" },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  return messages
    .filter(
      ({ range }) =>
        !(/^[\w+:]+:\/\//.test(content.slice(...range)) && sampleAddress.test(content.slice(...range))),
    )
    .map(({ loc, ruleId }) => ({ line: loc.start.line - 1, kind: ruleId.replace(/.*-rule-/, "") }));
}
