/** @type {import("next").NextConfig} */
export default {
  // The server sends the built pages as plain files. Under `npm run dev`, Next.js serves any id or name itself.
  output: process.env.NODE_ENV === "production" ? "export" : undefined,
  agentRules: false,
  devIndicators: false,
  allowedDevOrigins: ["127.0.0.1"],
  turbopack: { root: import.meta.dirname },
  // All of these keep the board's first load under 200 KB with gzip.
  experimental: {
    // Fewer and larger chunks compress better.
    turbopackMinifyBeforeChunking: false,
    turbopackChunking: { minChunkSize: 1_000_000, maxMergeChunkSize: 2_000_000, maxChunkSize: 0 },
    turbopackCjsTreeShaking: true,
    turbopackCjsScopeHoisting: true,
    turbopackCrossModuleConstants: true,
    turbopackMangleExportNames: true,
    optimizePackageImports: ["@tanstack/react-query", "@tanstack/query-core"],
    // The pages are static, and nothing is prefetched.
    optimisticRouting: false,
    varyParams: false,
    prefetchInlining: false,
    clientRouterFilter: false,
  },
  // `npm run lint` checks types, for the server too.
  typescript: { ignoreBuildErrors: true },
};
