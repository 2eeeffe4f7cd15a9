const scripts = process.env.NODE_ENV === "development" ? "'unsafe-inline' 'unsafe-eval'" : "'unsafe-inline'";

const contentSecurityPolicy = [
  "default-src 'self'",
  // Next.js starts its prebuilt pages with inline scripts, which cannot carry a nonce.
  `script-src 'self' ${scripts}`,
  "style-src 'self' 'unsafe-inline'",
  // An image's address in an agent's text could carry secrets out.
  "img-src 'self' data: blob:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

export const securityHeaders = new Map([
  ["Content-Security-Policy", contentSecurityPolicy],
  ["Cross-Origin-Resource-Policy", "same-origin"],
  ["Referrer-Policy", "no-referrer"],
  ["X-Content-Type-Options", "nosniff"],
  ["X-Frame-Options", "DENY"],
]);
