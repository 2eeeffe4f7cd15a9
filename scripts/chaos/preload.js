import { flushCompileCache } from "node:module";

// A full disk only fails the write, while a limit on file size also sends a signal.
process.on("SIGXFSZ", () => {});
// Node writes its compile cache on exit, which these processes never reach. Without it, starts would take most of the run.
setTimeout(flushCompileCache, 2500).unref();
