import { collectEvidence } from "./collect-evidence.ts";
import { describeImprovement } from "./describe-improvement.ts";
import { gate } from "./gate.ts";
import { publishImprovement } from "./publish-improvement.ts";
import { replay } from "./replay.ts";
import { trial } from "./trial.ts";

/** The operations behind the `self-improve` flow. */
export const improveOperations = {
  replay,
  collect_evidence: collectEvidence,
  gate,
  describe_improvement: describeImprovement,
  trial,
  publish_improvement: publishImprovement,
};
