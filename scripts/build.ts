// One after another: each needs the one before, and static imports would run side by side.
await import("./generate.ts");
await import("./build-server.ts");
await import("./build-pages.ts");

export {};
