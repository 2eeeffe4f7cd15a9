import { CircleAlert, CircleCheck, CircleDashed } from "lucide-react";

const place = "mt-0.5 size-4 shrink-0 self-start";

export const stateIcons = {
  good: <CircleCheck role="img" aria-label="Fine" className={`${place} text-success`} />,
  bad: <CircleAlert role="img" aria-label="Has a problem" className={`${place} text-warning`} />,
  absent: <CircleDashed className={`${place} text-muted`} />,
};
