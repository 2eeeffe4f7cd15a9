import { CalendarClock, ChartColumn, Workflow } from "lucide-react";

/** The pages beside the board. A phone's header has no room for those that are `wide`, so Settings links to them all. */
export const mainPages = [
  { href: "/flows", label: "Flows", about: "New flow, editor, Insights", icon: Workflow },
  { href: "/schedules", label: "Schedules", about: "Cron", icon: CalendarClock, wide: true },
  { href: "/usage", label: "Usage", about: "Cost and tokens", icon: ChartColumn, wide: true },
];
