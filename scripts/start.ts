import "./build.ts";

// npm runs scripts at the package's root, but paths on the command line mean the user's folder.
process.chdir(process.env.INIT_CWD ?? ".");
await import(new URL("../dist/cli.js", import.meta.url).href);
