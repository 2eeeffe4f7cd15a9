/** `strong` is the part of `value` that is drawn darker. */
type Bar = { label: string; value: number; strong: number; words: string };

type ChartProps = {
  title: string;
  figure: string;
  note: string;
  bars: Bar[];
  /** The class that colours the strong part. */
  strong?: string;
  /** Names the first and the last bar below them. */
  axis?: boolean;
};

export function Chart({ title, figure, note, bars, strong = "fill-muted", axis }: ChartProps) {
  const most = Math.max(1, ...bars.map(({ value }) => value));
  const slot = 100 / bars.length;
  const width = Math.min(slot * 0.75, 12);
  return (
    <figure className="card flex flex-col gap-3 p-3">
      <figcaption className="flex-1">
        <span className="block text-xs font-medium text-muted">{title}</span>
        <span className="block text-lg font-semibold tracking-tight tabular-nums">{figure}</span>
        <span className="block text-xs text-muted">{note}</span>
      </figcaption>
      <svg
        role="img"
        aria-label={bars.map(({ label, words }) => `${label}: ${words}`).join("; ")}
        className="h-16 w-full border-b border-line-strong"
      >
        {bars.map((bar, index) => {
          const column = { x: `${slot * (index + 0.5) - width / 2}%`, width: `${width}%`, rx: 2 };
          const upTo = (value: number) => ({
            y: `${100 - (100 * value) / most}%`,
            height: `${(100 * value) / most}%`,
          });
          return (
            <g key={bar.label}>
              <title>{`${bar.label}: ${bar.words}`}</title>
              <rect {...column} height="100%" className="fill-transparent" />
              <rect {...column} {...upTo(bar.value)} className="fill-line-strong" />
              <rect {...column} {...upTo(bar.strong)} className={strong} />
            </g>
          );
        })}
      </svg>
      {axis && (
        <p aria-hidden className="-mt-2 flex justify-between text-xs text-muted has-only:justify-center">
          <span>{bars[0]?.label}</span>
          {bars.length > 1 && <span>{bars.at(-1)?.label}</span>}
        </p>
      )}
    </figure>
  );
}
