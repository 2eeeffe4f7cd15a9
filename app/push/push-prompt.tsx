import { Bell } from "lucide-react";
import { useState } from "react";
import { Button } from "../ui/button";
import { pushObstacle, useTurnOnPush } from "./turn-on";

const ASKED = "push-asked";

function shouldAsk(): boolean {
  try {
    return pushObstacle() === null && Notification.permission === "default" && !localStorage.getItem(ASKED);
  } catch {
    // With storage switched off, it would ask on every visit.
    return false;
  }
}

/** Offers notifications once. It sits below the board, so that no card moves under a finger when it comes. */
export function PushPrompt() {
  const [asking, setAsking] = useState(shouldAsk);
  function done() {
    setAsking(false);
    localStorage.setItem(ASKED, "yes");
  }
  const turnOn = useTurnOnPush(done);
  if (!asking) return null;
  return (
    <aside
      aria-label="Notifications"
      className="flex flex-wrap justify-end shrink-0 items-center gap-2 border-t bg-surface px-3 py-1.5 md:justify-center"
    >
      <Bell className="size-3.5 shrink-0 text-muted" />
      <p className="max-md:grow max-md:basis-24 md:mr-2">Get notified when a card needs you?</p>
      <Button variant="ghost" onClick={done}>
        No thanks
      </Button>
      <Button {...turnOn}>Turn on</Button>
    </aside>
  );
}
