import { execFileSync } from "node:child_process";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { brotliCompressSync, constants } from "node:zlib";
import { gzipAsync } from "@gfx/zopfli";
import { build } from "esbuild";
import { whenChanged } from "./when-changed.ts";

// Pages import a few pure modules of the server's. A change to any other needs no new pages.
const { metafile } = await build({
  entryPoints: globSync("app/**/*.{ts,tsx}", { exclude: ["**/*.test.*"] }),
  bundle: true,
  packages: "external",
  platform: "node",
  loader: { ".css": "empty", ".svg": "empty", ".png": "empty" },
  outdir: ".next",
  write: false,
  metafile: true,
  logLevel: "error",
});
const shared = Object.keys(metafile.inputs).filter((file) => file.startsWith("server/"));
const inputs = ["{app,public}/**", ...shared, "package-lock.json", "{next,postcss}.config.js"];

await whenChanged({ inputs, output: "out" }, async () => {
  execFileSync(process.execPath, ["node_modules/next/dist/bin/next", "build"], {
    stdio: ["ignore", process.stderr, process.stderr],
    env: { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
  });
  const params = { [constants.BROTLI_PARAM_QUALITY]: 10 };
  for (const file of globSync("out/**/*.{js,css,html}")) {
    const content = readFileSync(file);
    writeFileSync(`${file}.br`, brotliCompressSync(content, { params }));
    // Zopfli writes gzip that is 3% smaller than zlib's best.
    writeFileSync(`${file}.gz`, await gzipAsync(content, { numiterations: 2 }));
  }
});
