import type { Report } from "../flows/yaml/problem.ts";
import { quote } from "../text/wording.ts";
import type { Settings } from "./settings.ts";

/** Reports settings that have the right form, but could never take effect. */
export function checkEffect({ public_url, agents, models, forges }: Settings, report: Report): void {
  const address = URL.parse(public_url ?? "");
  if (address && address.href !== `${address.origin}/`) {
    const why = "Needs You is served from the root of a host, so give it a subdomain or a port of its own";
    report(["public_url"], `"public_url" must be only ${address.origin}, with no path; ${why}`);
  }
  for (const host of Object.keys(forges)) {
    if (/[\s/@*]|^$/.test(host))
      report(["forges", host], "a forge is named by its host alone, such as github.com", "key");
  }
  reportHidden({ agents, models }, report);
  reportHidden({ forges }, report);
}

/** Names are looked up without regard to case, and the first one wins. */
function reportHidden(sections: Record<string, object>, report: Report): void {
  const first = new Map<string, string>();
  for (const [section, entries] of Object.entries(sections)) {
    for (const name of Object.keys(entries)) {
      const earlier = first.get(name.toLowerCase());
      if (earlier)
        report([section, name], `${quote(name)} is already the name of ${earlier}; rename one`, "key");
      else first.set(name.toLowerCase(), `an entry in "${section}"`);
    }
  }
}
