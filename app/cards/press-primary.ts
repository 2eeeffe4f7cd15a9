import type { PrimaryButton } from "@/server/engine/primary-button.ts";
import type { WaitState } from "./use-wait";

export function pressPrimary({ name, action, proposal }: PrimaryButton, { acting, open }: WaitState): void {
  if (action) void acting.act({ action, proposal, from: "primary" });
  else open(name);
}
