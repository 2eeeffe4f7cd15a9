import { isIP } from "node:net";
import {
  coversHost,
  formatHost,
  type Host,
  isLinkLocal,
  isLoopback,
  parseHost,
} from "../../settings/hosts.ts";

/** Programs call these on their own, and work as well without them. */
const telemetry = [
  /(^|[.-])(telemetry|analytics|metrics|statsig|sentry|datadoghq|posthog|segment|amplitude|mixpanel|scarf|growthbook)[.-]/,
  /^(ab\.chatgpt\.com|checkpoint\.prisma\.io|checkpoint-api\.hashicorp\.com|dc\.services\.visualstudio\.com)$/,
  // Chromium's background requests, and Gemini's usage reports.
  /^(accounts|clients\d?|android\.clients|mtalk|www)\.google\.com$|\.(gvt1|gstatic)\.com$/,
  /^(play|update|safebrowsing|content-autofill|optimizationguide-pa|clientservices|passwordsleakcheck-pa)\.googleapis\.com$/,
];

export function isTelemetry(host: string): boolean {
  const name = parseHost(host)?.name ?? host;
  return telemetry.some((pattern) => pattern.test(name));
}

/** The host of each address in a text, with its port. */
export function hostsIn(text: string): string[] {
  return (text.match(/https?:\/\/[^\s"'<>,|\\]+/g) ?? []).flatMap((address) => {
    const url = URL.parse(address);
    return url ? [`${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`] : [];
  });
}

/** How a refused host is named to people, which is also how to grant it. */
export function grantFor({ name, port }: Host): string {
  return formatHost((port === 443 || port === 80) && !isLoopback(name) ? { name } : { name, port });
}

export function isGranted(grants: Host[], target: Host): boolean {
  return grants.some((grant) => coversHost(grant, target));
}

/**
 * Whoever owns a granted name could point it at this machine, or at a cloud's credentials. Such an address needs
 * a grant of its own. For loopback, the exact name with a port of its own also does.
 */
export function mayResolveTo(grants: Host[], target: Host, address: string): boolean {
  if (isGranted(grants, { name: address, port: target.port })) return true;
  if (isLinkLocal(address)) return false;
  if (!isLoopback(address)) return true;
  const isExact = grants.some(({ name, port }) => name === target.name && port === target.port);
  return isExact && (isIP(target.name) !== 0 || grantFor(target) !== target.name);
}
