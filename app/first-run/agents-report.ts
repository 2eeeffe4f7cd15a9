import { type Outputs, queryClient, trpc } from "../client/api";
import { toast } from "../ui/toast";

export type Report = Outputs["agents"]["get"];
export type Agent = Report["agents"][number];

/** Each change replies with the whole report. */
export function showReport(report: Report, message: string): void {
  queryClient.setQueryData(trpc.agents.get.queryKey({}), report);
  void queryClient.invalidateQueries(trpc.setup.pathFilter());
  toast(message);
}
