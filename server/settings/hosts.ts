import { BlockList, isIP } from "node:net";

/** `name` is in lower case, and an IPv6 address has no brackets. Without a port, it stands for every port. */
export type Host = { name: string; port?: number };

/** Reads `example.com`, `*.example.com`, `127.0.0.1:5432` or `[::1]:5432`, as a URL would spell its name. */
export function parseHost(text: string): Host | undefined {
  const [, star = "", given, port] =
    /^(\*\.)?([\p{L}\p{N}_.-]{1,253}|\[[\da-f:.]+\])(?::(\d{1,5}))?$/iu.exec(text) ?? [];
  const name = given && URL.parse(`http://${given}`)?.hostname.replace(/^\[|\]$|\.$/g, "");
  if (!name || (star && isIP(name))) return undefined;
  if (port === undefined) return { name: star + name };
  return Number(port) >= 1 && Number(port) <= 65_535 ? { name: star + name, port: Number(port) } : undefined;
}

export function formatHost({ name, port }: Host): string {
  return (isIP(name) === 6 ? `[${name}]` : name) + (port ? `:${port}` : "");
}

export function coversHost(grant: Host, { name, port }: Host): boolean {
  const sameName = grant.name.startsWith("*.") ? name.endsWith(grant.name.slice(1)) : grant.name === name;
  return sameName && (grant.port === undefined || grant.port === port);
}

function inRanges(...ranges: string[]): (name: string) => boolean {
  const list = new BlockList();
  const family = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");
  for (const [address = "", bits] of ranges.map((range) => range.split("/")))
    list.addSubnet(address, Number(bits), family(address));
  return (name) => isIP(name) !== 0 && list.check(name, family(name));
}

const isLoopbackAddress = inRanges("127.0.0.0/8", "0.0.0.0/8", "::/127");

export const isLoopback = (name: string) => name === "localhost" || isLoopbackAddress(name);

/** Link-local addresses, and the others at which clouds hand out a machine's credentials. */
export const isLinkLocal = inRanges("169.254.0.0/16", "fe80::/10", "fd00:ec2::/32", "100.100.100.200/32");
