// How the product's parts take their samples, and the rows that they print.
import { percentile } from "../common.mjs";

const round = (value) => Number(value.toPrecision(3));

/** The median of `sample(subject)` for each subject. They take turns, so that noise hits them alike. */
export async function inTurns(subjects, sample, { samples, warmUps = 1 }) {
  const taken = subjects.map(() => []);
  for (let turn = -warmUps; turn < samples; turn++) {
    const order = [...subjects.keys()];
    for (const index of turn % 2 ? order.reverse() : order) {
      const value = await sample(subjects[index]);
      if (turn >= 0) taken[index].push(value);
    }
  }
  return taken.map((values) => percentile(values, 50));
}

/** A row for a figure that may grow by a factor of `most`. */
export function growth([usual, large], most) {
  const ratio = large / usual;
  return {
    against: round(usual),
    figure: round(large),
    ratio: round(ratio),
    target: `${most}×`,
    met: ratio <= most,
  };
}

/** A row for a figure with a bound. Its ratio is the share of the bound that it uses. */
export function bounded(figure, most) {
  if (most === undefined) return { figure: round(figure) };
  return { figure: round(figure), ratio: round(figure / most), target: `under ${most}`, met: figure < most };
}
