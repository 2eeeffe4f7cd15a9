import { globSync, rmSync } from "node:fs";
import { basename } from "node:path";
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
    // Its main file loads its parts in a way that cannot be bundled.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    external: ["better-sqlite3", "pg-native"],
    // Bundled CommonJS libraries expect these three names.
    define: { __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
    logLevel: "warning",
  });
  // `needs-you connect` copies these out of the package, so each is one file. Node starts CommonJS a little sooner.
  for (const file of globSync("server/**/*.standalone.ts")) {
    const name = basename(file, ".standalone.ts");
    const isPlugin = name.endsWith("-plugin");
    await build({
      entryPoints: [file],
      outfile: `dist/standalone/${name}.${isPlugin ? "mjs" : "cjs"}`,
      bundle: true,
      format: isPlugin ? "esm" : "cjs",
      platform: "node",
      target: "node20",
      // The loader for ES modules takes longer to start than all the rest of a hook.
      supported: { "dynamic-import": isPlugin },
      logLevel: "warning",
    });
  }
});
