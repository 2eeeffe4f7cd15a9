import { homedir } from "node:os";
import { join } from "node:path";

/** Where scripts/test-programs/ installs the programs that tests drive. */
export const testCache = process.env.NEEDS_YOU_TEST_CACHE ?? join(homedir(), ".cache", "needs-you-test");

/** Tests start the product hundreds of times, and Node then compiles it once. */
export const compileCache = join(import.meta.dirname, "../node_modules/.cache/compile");
