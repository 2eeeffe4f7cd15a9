type Ticket = { task: string; after?: number; files: Record<string, string>; result: string };

const test = (module: string, name: string, checks: string) =>
  `import { equal } from "node:assert";\nimport { ${name} } from "./${module}.js";\n\n${checks}\n`;

/** What the demo's agent writes for each ticket of its night. `after` is an earlier ticket's place in this list. */
export const nightTickets: Ticket[] = [
  {
    task: "Add a menu with prices",
    files: {
      "menu.js": "export const menu = { coffee: 350, tea: 280, bun: 220 };\n",
      "menu.test.js": test("menu", "menu", "equal(menu.coffee, 350);"),
    },
    result: "Adds `menu.js`, with the price of each item in cents, so that prices are typed in one place.",
  },
  {
    task: "Offer a breakfast deal from the menu",
    after: 0,
    files: {
      "deal.js":
        'import { menu } from "./menu.js";\n\nexport const breakfast = menu.coffee + menu.bun - 70;\n',
      "deal.test.js": test("deal", "breakfast", "equal(breakfast, 500);"),
    },
    result: "Adds a coffee and a bun for $5.00. It reads the new menu, so it follows any change of price.",
  },
  {
    task: "Suggest a tip",
    files: {
      "tip.js": "export const tip = (cents) => Math.round(cents / 100) * 10;\n",
      "tip.test.js": test("tip", "tip", "equal(tip(1000), 100);\nequal(tip(570), 60);"),
    },
    result: "Suggests a tenth of the bill, rounded to ten cents.",
  },
];

export const NIGHT_CHECK = 'for file in *.test.js; do node "$file"; done';
