// Plain JavaScript, so that an installed server reads it without a compiler.
/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  agentRules: false,
  devIndicators: false,
  allowedDevOrigins: ["127.0.0.1"],
  turbopack: { root: import.meta.dirname },
  // `npm run lint` checks types, for the server too.
  typescript: { ignoreBuildErrors: true },
  // An install may be read-only.
  images: { unoptimized: true },
  experimental: { isrFlushToDisk: false, preloadEntriesOnStart: false, serverSourceMaps: false },
};
