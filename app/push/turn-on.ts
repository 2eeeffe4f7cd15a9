import { useMutation } from "@tanstack/react-query";
import { api, queryClient, trpc } from "../client/api";
import { toast } from "../ui/toast";
import { activeWorker, asInput } from "./service-worker";

const BLOCKED = "Notifications are blocked for this site. Allow them in the browser's site settings.";

/** Why this browser cannot get notifications as things stand. */
export function pushObstacle(): string | null {
  if (!isSecureContext) return "Notifications need HTTPS, and this page came over plain HTTP.";
  if ("PushManager" in window && "Notification" in window)
    return Notification.permission === "denied" ? BLOCKED : null;
  // Only Safari has `standalone`.
  return "standalone" in navigator
    ? "On an iPhone or iPad, first choose Share, then Add to Home Screen, and open Needs You from there."
    : "This browser cannot get notifications. Private windows often cannot.";
}

function deviceName(): string {
  const first = (names: Record<string, string>) =>
    Object.entries(names).find(([mark]) => navigator.userAgent.includes(mark))?.[1];
  const browser = first({ Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", AppleWebKit: "Safari" });
  const system = first({
    iPhone: "iPhone",
    iPad: "iPad",
    Android: "Android",
    Mac: "Mac",
    Windows: "Windows",
    Linux: "Linux",
  });
  return [browser ?? "A browser", system].filter(Boolean).join(" on ");
}

async function subscribe(permission: Promise<NotificationPermission>): Promise<void> {
  const answer = await permission;
  if (answer !== "granted")
    throw new Error(answer === "denied" ? BLOCKED : "The browser was not given permission.");
  const [{ pushManager }, applicationServerKey] = await Promise.all([activeWorker(), api.push.key.query()]);
  // An old one may be dead, or made for another server's key at this address.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
  await api.push.subscribe.mutate({ name: deviceName(), subscription: asInput(subscription) });
}

export const refreshDevices = () => queryClient.invalidateQueries(trpc.push.devices.queryFilter());

export function useTurnOnPush(onSettled?: () => void) {
  const { mutate, isPending } = useMutation({
    mutationFn: subscribe,
    onSuccess: () => toast("This device now gets notifications."),
    onSettled: () => refreshDevices().then(onSettled),
  });
  // Safari asks only from within the click itself.
  return { busy: isPending, onClick: () => mutate(Notification.requestPermission()) };
}
