import { globSync, rmSync } from "node:fs";
import { whenChanged } from "./when-changed.ts";

const inputs = ["server/**", "package{,-lock}.json", "scripts/build-server.ts"];

await whenChanged({ inputs, output: "dist" }, async () => {
  const { build } = await import("esbuild");
  const programs = globSync("server/**/*.main.ts").map((file) => ({
    in: file,
    out: file.slice("server/".length, -".ts".length),
  }));
  rmSync("dist", { recursive: true, force: true });
  await build({
    entryPoints: [{ in: "server/cli/cli.ts", out: "cli" }, ...programs],
    outdir: "dist",
    // Chunks stay one folder below the root, as server/package-files.ts expects.
    chunkNames: "[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    // Client commands run on the system's Node.
    target: "node20",
    external: ["better-sqlite3", "pg-native"],
    // Bundled CommonJS libraries expect these three names.
    define: { __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
    logLevel: "warning",
  });
});
