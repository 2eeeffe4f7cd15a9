/** The pages beside the board. The palette also finds one by its `about`. */
export const mainPages = [
  { href: "/flows", label: "Flows", about: "New flow, editor, Insights" },
  { href: "/schedules", label: "Schedules", about: "Cron" },
  { href: "/usage", label: "Usage", about: "Cost and tokens" },
];
