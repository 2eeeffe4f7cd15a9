import { FIX_TASK, RELEASE_TASK } from "./demo-files.ts";
import { nightTickets } from "./night-tickets.ts";
import type { Stage } from "./stage.ts";

export const whoPays = { first: "The first guest", last: "The last guest" };

type Edit = { title: string; before: string; after: string };

/** One round a run, so that the flow's limit of three is reached with one test left. */
function rounds(payer: keyof typeof whoPays): { goal: string; edits: Edit[] }[] {
  const evenShares = "Array(guests).fill(Math.floor(cents / guests));";
  const leftover = `shares[${payer === "first" ? "0" : "guests - 1"}] += cents % guests;`;
  return [
    {
      goal: "Lose no cent of an order or a split bill",
      edits: [
        { title: "count every item", before: "sum + item.cents,", after: "sum + item.cents * item.count," },
        {
          title: `give the leftover cents to the ${payer} guest`,
          before: `  return ${evenShares}`,
          after: `  const shares = ${evenShares}\n  ${leftover}\n  return shares;`,
        },
      ],
    },
    {
      goal: "Take discounts as a share of the price",
      edits: [
        {
          title: "take off a percentage",
          before: "cents - percent;",
          after: "cents - Math.round((cents * percent) / 100);",
        },
      ],
    },
    {
      goal: "Show prices with two decimals",
      edits: [
        { title: "always show the cents", before: "+ cents / 100;", after: "+ (cents / 100).toFixed(2);" },
      ],
    },
    {
      goal: "Round tax to the nearest cent",
      edits: [{ title: "round the tax", before: "cents + Math.floor(", after: "cents + Math.round(" }],
    },
  ];
}

export function lastAnswer(prompt: string): string | undefined {
  return [...prompt.matchAll(/^## Answer\n\n(.*)/gm)].at(-1)?.[1];
}

export async function playStep(stage: Stage, prompt: string): Promise<object> {
  if (prompt.includes(FIX_TASK)) return fix(stage, lastAnswer(prompt));
  if (prompt.includes(RELEASE_TASK)) return release(stage);
  const ticket = nightTickets.find(({ task }) => prompt.includes(`> ${task}\n`));
  if (ticket && prompt.startsWith("Another agent made"))
    return { result: "No doubts. It comes with a test." };
  if (ticket) {
    for (const [name, content] of Object.entries(ticket.files)) await stage.write(name, content);
    return { result: ticket.result };
  }
  return {
    failed:
      "The demo agent is a script that knows only the demo's own tasks. Connect a real agent for this one.",
  };
}

/** The files say how far the work has got, so a run that was cut off picks up where it was. */
async function fix(stage: Stage, answer: string | undefined): Promise<object> {
  const all = rounds(/\blast\b/i.test(answer ?? "") ? "last" : "first");
  const goals = all.map((round) => round.goal);
  const isDue = (edit: Edit) => stage.peek("till.js").includes(edit.before);
  const index = all.findIndex((round) => round.edits.some(isDue));
  const round = all[index];
  if (!round) return { result: `The script has nothing left to fix. ${(await stage.runTests()).summary}.` };
  await stage.plan(goals, index);
  if (index === 0 && answer === undefined) return ask(stage);

  if (index === 0 && !/\b(first|last)\b/i.test(answer ?? "")) {
    await stage.say(
      "A real agent would follow that answer. My script knows only two, so the first guest pays.",
    );
  }
  for (const { title, before, after } of round.edits.filter(isDue))
    await stage.edit("till.js", title, before, after);
  await stage.plan(goals, index + 1);
  const done = round.edits.map((edit) => edit.title).join(", and ");
  return { result: `Changed till.js to ${done}. ${(await stage.runTests()).summary}.` };
}

async function ask(stage: Stage): Promise<object> {
  const { summary } = await stage.runTests();
  await stage.read("till.js");
  await stage.say(`${summary}. Most are plain slips, but one needs a decision that is not mine to make.`);
  return {
    question:
      "A $10.00 bill split three ways leaves one cent over, and the till loses it. Who should pay that cent?",
    options: Object.values(whoPays),
  };
}

async function release(stage: Stage): Promise<object> {
  await stage.edit("package.json", "raise the version", '"version": "1.0.0"', '"version": "1.0.1"');
  return { result: "The till is at version 1.0.1." };
}
