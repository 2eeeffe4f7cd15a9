import { useProjects } from "../client/projects";
import { Badge } from "../ui/badge";

/** Names the flow that a trigger starts, and its project where there are several. */
export function FlowBadge({ project_id, flow }: { project_id: number; flow: string }) {
  const projects = useProjects().data?.items ?? [];
  const project = projects.length > 1 && projects.find(({ id }) => id === project_id);
  return <Badge className="shrink! whitespace-normal!">{project ? `${project.name} · ${flow}` : flow}</Badge>;
}
