/** The board's sign-in, and the passes of previews. A cookie with no name is sent as its value alone. */
export const OWN_COOKIE = /^[\s=]*needs-you-/i;

/** Previews on one host name differ only by port, which cookies ignore. */
export function passCookie({ port, protocol }: URL, secret: string): string {
  return `needs-you-preview-${port}=${secret}; Path=/; HttpOnly; SameSite=Lax${protocol === "https:" ? "; Secure" : ""}`;
}

export function passesIn(cookies = ""): string[] {
  return cookies.match(/(?<=needs-you-preview-\d*=)[^;]+/g) ?? [];
}
