import { Bot, Braces, type LucideIcon, MessageCircleQuestion, Plug, Terminal, Workflow } from "lucide-react";
import type { Step } from "@/server/flows/flow.ts";

export const kindIcons: Record<Step["kind"], LucideIcon> = {
  prompt: Bot,
  run: Terminal,
  ask: MessageCircleQuestion,
  set: Braces,
  flow: Workflow,
  uses: Plug,
};
