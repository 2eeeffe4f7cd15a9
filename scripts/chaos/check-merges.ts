import { execFileSync } from "node:child_process";
import type { HistoryEvent } from "../../server/engine/events.ts";
import type { FlowRunHead } from "../../server/store/flow-run.ts";

/** Each `landing` adds one file, named for its tag. Nothing may reach `main` twice, unapproved or too early. */
export function checkMerges(
  repository: string,
  heads: FlowRunHead[],
  histories: Map<number, HistoryEvent[]>,
) {
  const log = execFileSync("git", ["log", "--reverse", "--format=%x00%s", "--name-only", "main"], {
    cwd: repository,
    encoding: "utf8",
  });
  const commits = log
    .split("\0")
    .slice(2)
    .map((entry) => entry.split("\n").filter(Boolean));
  const landings = new Map(heads.filter(({ name }) => name === "landing").map((head) => [head.id, head]));
  const placesOf = ({ state }: FlowRunHead) =>
    commits.flatMap(([subject], place) => (subject === state.args.tag ? place : []));

  const violations = commits
    .filter(([tag, ...files]) => `${files}` !== `landed-${tag}`)
    .map(([tag, ...files]) => `the merge of ${tag} changed ${files.join(", ") || "nothing"}`);
  for (const [id, head] of landings) {
    const [place, ...more] = placesOf(head);
    const fail = (text: string) => violations.push(`flow run ${id}: ${text}`);
    if (more.length > 0) fail("it was merged twice");
    if (place === undefined) {
      if (head.state.status === "done") fail("it is done, but was never merged");
      continue;
    }
    if (!histories.get(id)?.some((event) => event.type === "answer" && event.step === "approve"))
      fail("it was merged without approval");
    for (const first of (head.state.after ?? []).flatMap((each) => landings.get(each) ?? []))
      if ((placesOf(first)[0] ?? place) >= place) fail(`it was merged before ${first.id}`);
  }
  return { violations, seen: { merges: commits.length } };
}
