export const FIX_TASK = "Make the tests of the café's till pass.";
export const RELEASE_TASK = "Release the till.";

const flow = `description: A scripted agent fixes a café's till, and needs you three times on the way
when_to_use: To see how cards work. It uses no model and costs nothing.
agent: demo
propose: auto
steps:
  fix:
    prompt: |
      ${FIX_TASK} Run them with \`node test.js\`, and leave them as they are.
      {% if steps.test.error %}They still fail:
      {{ steps.test.error | quote }}{% endif %}
    permissions: edits
    max_runs: 3
  test:
    run: node test.js
    repeatable: true
    on_fail: fix
    next: orchestrator
  release:
    prompt: ${RELEASE_TASK} Raise the version in package.json.
    permissions: edits
`;

const readme = `# Corner Café

The till of a small café: it adds up an order, takes off a discount, adds tax and splits the bill.
Amounts are whole cents. Whoever opened a bill is its first guest.

This repository is the demo of Needs You. Its faults are there on purpose: run \`node test.js\`.
`;

const till = `export function subtotal(order) {
  return order.reduce((sum, item) => sum + item.cents, 0);
}

export function discount(cents, percent) {
  return cents - percent;
}

export function withTax(cents, percent) {
  return cents + Math.floor((cents * percent) / 100);
}

export function split(cents, guests) {
  return Array(guests).fill(Math.floor(cents / guests));
}

export function format(cents) {
  return "$" + cents / 100;
}
`;

const tests = `import { deepStrictEqual as equal } from "node:assert";
import { discount, format, split, subtotal, withTax } from "./till.js";

const sum = (shares) => shares.reduce((a, b) => a + b);

const tests = {
  "an empty order is free": () => equal(subtotal([]), 0),
  "two coffees cost twice as much as one": () => equal(subtotal([{ cents: 350, count: 2 }]), 700),
  "a bill that divides evenly is split evenly": () => equal(split(900, 3), [300, 300, 300]),
  "three shares add up to the bill": () => equal(sum(split(1000, 3)), 1000),
  "seven shares add up to the bill": () => equal(sum(split(2500, 7)), 2500),
  "a discount is a share of the price": () => equal(discount(800, 25), 600),
  "a full discount makes it free": () => equal(discount(450, 100), 0),
  "a price shows both decimals": () => equal(format(350), "$3.50"),
  "a round price shows its zeros": () => equal(format(400), "$4.00"),
  "tax is rounded to the nearest cent": () => equal(withTax(350, 8.25), 379),
};

let failed = 0;
for (const [name, test] of Object.entries(tests)) {
  try {
    test();
  } catch (error) {
    failed++;
    console.log("✗ " + name + ": got " + error.actual + ", not " + error.expected);
  }
}
const count = Object.keys(tests).length;
console.log(failed ? failed + " failed, of " + count + " tests" : "All " + count + " tests pass");
process.exitCode = failed ? 1 : 0;
`;

const manifest = {
  name: "corner-cafe",
  version: "1.0.0",
  private: true,
  type: "module",
  scripts: { test: "node test.js" },
};

export const demoFiles = {
  ".needs-you/flows/demo.yaml": flow,
  "README.md": readme,
  "package.json": `${JSON.stringify(manifest, null, 2)}\n`,
  "till.js": till,
  "test.js": tests,
};
