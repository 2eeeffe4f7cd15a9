// Shows push messages (server/channels/push/notifications.ts makes them), and a page for when the server
// cannot be reached. It keeps no copy of any data.

const OFFLINE_PAGE = "/offline.html";
const CACHE = "offline";

self.addEventListener("install", (event) => {
  self.skipWaiting();
  event.waitUntil(caches.open(CACHE).then((cache) => cache.add(OFFLINE_PAGE)));
  // Where the browser can, requests that this worker leaves alone need not wake it.
  const direct = ["/api/*", "/_next/*"].map((urlPattern) => ({
    condition: { urlPattern },
    source: "network",
  }));
  event.addRoutes?.(direct)?.catch(() => {});
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.mode === "navigate" && !new URL(request.url).pathname.startsWith("/api/")) {
    event.respondWith(pageOrOffline(request));
  }
});

async function pageOrOffline(request) {
  const reply = await fetch(request).catch(() => Response.error());
  // A proxy answers with these for a server that is down.
  const reached = reply.type !== "error" && ![502, 503, 504].includes(reply.status);
  return reached ? reply : ((await caches.match(OFFLINE_PAGE)) ?? reply);
}

// Each message looks at what the last one left on show.
let turn = Promise.resolve();

self.addEventListener("push", (event) => {
  turn = turn.catch(() => {}).then(() => onPush(event.data.json()));
  event.waitUntil(turn);
});

async function onPush(message) {
  navigator.setAppBadge?.(message.waiting).catch(() => {});
  const shown = await self.registration.getNotifications();
  const isStale = ({ tag, data }) =>
    tag !== message.tag && (data?.kind === "settled" || (message.waiting === 0 && data?.kind !== "refused"));
  for (const notification of shown.filter(isStale)) notification.close();

  const others = shown.filter((each) => each.tag !== message.tag && !isStale(each));
  // Safari may add a notification beside one with the same tag, so there the old one is closed first.
  const withdraws =
    message.kind === "settled" && !message.must_show && (others.length > 0 || (await isOnScreen()));
  if (withdraws || message.must_show) for (const each of shown) if (each.tag === message.tag) each.close();
  // With nothing else on show, a browser would put up a notice of its own, or end the subscription.
  if (!withdraws) await show(message);
}

async function isOnScreen() {
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  return windows.some(({ visibilityState }) => visibilityState === "visible");
}

function show(message) {
  const { title, body, tag, kind, take } = message;
  return self.registration.showNotification(title, {
    body,
    tag,
    data: message,
    icon: "/icons/icon-192.png",
    badge: "/icons/badge-96.png",
    renotify: kind === "news",
    silent: kind === "settled" || null,
    // The name holds the proposal's run, so a button that is still on screen cannot take a newer one.
    actions: take ? [{ action: `take-${take.run_id}`, title: take.label }] : [],
  });
}

self.addEventListener("notificationclick", (event) => {
  const { notification, action } = event;
  const runId = /^take-(\d+)$/.exec(action)?.[1];
  notification.close();
  event.waitUntil(runId ? take(notification.data, Number(runId)) : open(notification.data.path));
});

function post(path, body) {
  return fetch(`/api${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(20_000),
  });
}

async function take({ tag, path, take: { flow_run_id: id } }, run_id) {
  const tell = (title, body) => show({ tag: `${tag}-refused`, kind: "refused", path, title, body });
  try {
    const reply = await post(`/flow-runs/${id}/take`, { run_id });
    if (reply.ok) return;
    const why =
      reply.status === 401 ? "You are signed out. Open it to sign in." : (await reply.json()).message;
    await tell(`Not taken: #${id}`, why);
  } catch {
    await tell(
      `Take was not confirmed: #${id}`,
      "The server did not answer. Open it to see where it stands.",
    );
  }
}

/** A tab that shows something else may hold a half-filled form, so it is left as it is. */
async function open(path) {
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const there = windows.find(({ url }) => new URL(url).pathname === path);
  await (there ? there.focus() : self.clients.openWindow(path));
}

self.addEventListener("pushsubscriptionchange", (event) => {
  event.waitUntil(renew(event));
});

async function renew({ newSubscription, oldSubscription }) {
  const subscription =
    newSubscription ??
    (oldSubscription && (await self.registration.pushManager.subscribe(oldSubscription.options)));
  if (subscription) await post("/trpc/push.renew", subscription);
}
