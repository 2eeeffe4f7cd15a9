import type { Outputs } from "../client/api";

export type InsightsData = Outputs["insights"]["get"];
