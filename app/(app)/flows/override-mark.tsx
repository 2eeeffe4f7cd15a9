import { Badge } from "@/app/ui/badge";
import { type FlowFile, scopeWords } from "./flow-file";

export function OverrideMark({ overrides, overridden_by }: Pick<FlowFile, "overrides" | "overridden_by">) {
  if (overridden_by) return <Badge tone="warning">Overridden by {scopeWords[overridden_by]}</Badge>;
  return overrides && <Badge>Overrides {scopeWords[overrides]}</Badge>;
}
