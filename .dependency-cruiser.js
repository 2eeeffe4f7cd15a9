// Checks the imports against the list of folders in docs/architecture.md, so that the page stays true.
import { readdirSync, readFileSync } from "node:fs";

const page = readFileSync("docs/architecture.md", "utf8");
const [, list] = /^server\/\n((?: {2}.*\n)+)/m.exec(page);
const order = list.match(/^ {2}\S+/gm).map((line) => line.trim());
const pathOf = (names) => `^server/(${names.join("|").replaceAll(".", "\\.").replaceAll("*", "[^/]+")})`;

const unlisted = readdirSync("server", { withFileTypes: true }).filter(
  (entry) => entry.isDirectory() && !order.includes(`${entry.name}/`),
);
if (unlisted.length > 0) throw new Error(`docs/architecture.md does not list server/${unlisted[0].name}/`);

const rule = (name, from, to) => ({ name, severity: "error", from, to });

export default {
  forbidden: [
    rule("no-cycles", {}, { circular: true }),
    rule("server-needs-no-pages", { path: "^server/" }, { path: "^app/" }),
    rule("engine-is-pure", { path: "^server/engine/" }, { path: "^server/(?!engine|flows|text)[^/]+/" }),
    rule(
      "shared-files-are-leaves",
      { path: "^server/(?!app\\.ts)[^/]+$" },
      { path: "^server/(?!text)[^/]+/" },
    ),
    ...order
      .slice(1)
      .map((name, index) =>
        rule("imports-point-down", { path: pathOf([name]) }, { path: pathOf(order.slice(0, index + 1)) }),
      ),
  ],
  options: {
    // It keeps type-only imports, which count too.
    parser: "swc",
    includeOnly: "^(app|server)/",
    exclude: "\\.test\\.tsx?$|/generated/",
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { extensions: [".ts", ".tsx"] },
  },
};
