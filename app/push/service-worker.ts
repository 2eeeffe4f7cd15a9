import { useEffect } from "react";
import { api, type Inputs } from "../client/api";

export const asInput = (subscription: PushSubscription) => subscription.toJSON() as Inputs["push"]["renew"];

export async function activeWorker(): Promise<ServiceWorkerRegistration> {
  await navigator.serviceWorker.register("/sw.js");
  return navigator.serviceWorker.ready;
}

/** Notes of what others did stand in for a withdrawal, and are of no use to someone who sees the board. */
async function clearSettled(): Promise<void> {
  const shown = (await (await navigator.serviceWorker.ready).getNotifications?.()) ?? [];
  for (const notification of shown) if (notification.data?.kind === "settled") notification.close();
}

async function start(): Promise<void> {
  const subscription = await (await activeWorker()).pushManager?.getSubscription();
  if (!subscription) return;
  await clearSettled();
  await api.push.renew.mutate(asInput(subscription));
}

/** The pages work without it, so its failures are not shown. Plain HTTP has none. */
export function useServiceWorker(): void {
  useEffect(() => {
    if (!("serviceWorker" in navigator)) return;
    const onShown = () => document.hidden || clearSettled().catch(() => {});
    start().catch(() => {});
    document.addEventListener("visibilitychange", onShown);
    return () => document.removeEventListener("visibilitychange", onShown);
  }, []);
}
