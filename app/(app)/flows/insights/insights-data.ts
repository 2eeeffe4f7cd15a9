import type { Outputs } from "@/app/client/api";

export type InsightsData = Outputs["insights"]["get"];
