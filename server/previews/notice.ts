import type { ServerResponse } from "node:http";

const asHtml = (text: string) => text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

type Notice = { status: number; title: string; text: string; output?: string; reloads?: boolean };

/** What a preview's address shows while there is no app to show. */
export function sendNotice(reply: ServerResponse, { status, title, text, output, reloads }: Notice): void {
  reply.writeHead(status, {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "Cache-Control": "no-store",
    ...(reloads && { Refresh: "1", "Retry-After": "1" }),
  });
  reply.end(`<!doctype html><html lang="en"><title>${title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<main style="font: 15px/1.5 system-ui; max-width: 44rem; margin: 3rem auto; padding: 0 1rem">
<h1 style="font-size: 1.2rem">${title}</h1><p>${asHtml(text)}</p>
<pre style="white-space: pre-wrap; overflow-wrap: anywhere; font-size: 13px">${asHtml(output ?? "")}</pre></main>`);
}
