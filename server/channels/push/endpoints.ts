/** The push services of Chrome and its relatives, Firefox, Safari and Edge. */
const browserPushHosts =
  /^(fcm\.googleapis\.com|jmt17\.google\.com|[\w.-]+\.(push\.services\.mozilla|push\.apple|notify\.windows)\.com)$/;

/** Any member names an endpoint and the server posts to it, so it must be a known push service's. */
export function isPushService(endpoint: string, alsoAllowed: string[]): boolean {
  const url = URL.parse(endpoint);
  if (!url || url.username || url.password) return false;
  if (url.protocol === "https:" && browserPushHosts.test(url.host)) return true;
  return alsoAllowed.some((address) => new URL(address).origin === url.origin);
}

/** Safari ends a subscription whose messages show nothing. */
export function mustShowEachMessage(endpoint: string): boolean {
  return new URL(endpoint).hostname.endsWith(".push.apple.com");
}
