import {
  Bot,
  Braces,
  Columns3,
  type LucideIcon,
  MessageCircleQuestion,
  Plug,
  Terminal,
  Workflow,
} from "lucide-react";
import type { Step } from "@/server/flows/step-kinds.ts";

const icons: Partial<Record<Step["kind"], LucideIcon>> = {
  prompt: Bot,
  run: Terminal,
  ask: MessageCircleQuestion,
  set: Braces,
  flow: Workflow,
  uses: Plug,
  together: Columns3,
};

export const iconOf = (kind: Step["kind"]) => icons[kind] ?? Plug;
