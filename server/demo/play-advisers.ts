import { lastAnswer, whoPays } from "./play-step.ts";
import type { Stage } from "./stage.ts";

export async function playOrchestrator(stage: Stage, prompt: string): Promise<object> {
  const { failing, summary } = await stage.runTests();
  if (failing > 0) return { next: "fix", why: `${summary}.` };
  const answer = lastAnswer(prompt);
  if (/\b(release|ship|yes|go on)\b/i.test(answer ?? "") && !/\b(no|not|don't)\b/i.test(answer ?? "")) {
    return { next: "release", why: "A person asked for the release." };
  }
  return {
    stop: `${summary}. The only step left is a release, which nobody asked for, so I would stop here.`,
  };
}

export async function playProposer(stage: Stage, prompt: string): Promise<object> {
  switch (/^Cause: (\w+)/m.exec(prompt)?.[1]) {
    case "question":
      if (prompt.includes("Ready to merge"))
        return {
          action: "answer",
          answer: "merge",
          proposal: "The tests pass, and the reviewer has no doubts.",
        };
      await stage.read("README.md");
      return {
        action: "answer",
        answer: whoPays.first,
        proposal:
          "The README says that the first guest is whoever opened the bill, so the odd cent is best theirs.",
      };
    case "run_limit": {
      const { failing } = await stage.runTests();
      const left = failing === 1 ? "one test is" : `${failing} tests are`;
      return {
        action: "more_runs",
        runs: 2,
        proposal: `Each run has fixed more, and only ${left} left. Two more runs leave one to spare.`,
      };
    }
    case "stop_proposed":
      return {
        action: "stop",
        proposal: 'The task is done, and stopping keeps the changes. To go on instead, answer "release it".',
      };
    case "failed":
    case "interrupted":
      return { action: "retry", proposal: "Every step of the demo is safe to run again." };
    default:
      return { action: "stop", proposal: "The demo's script does not cover this. Start the demo again." };
  }
}
