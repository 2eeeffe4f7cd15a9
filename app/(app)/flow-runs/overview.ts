import type { Outputs } from "@/app/client/api";

export type Overview = Outputs["flowRuns"]["overview"];
