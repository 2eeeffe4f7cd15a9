export function Avatar({ name }: { name: string }) {
  return (
    <span
      aria-hidden
      className="flex size-5 shrink-0 items-center justify-center rounded-full bg-line-strong text-[10px] font-semibold uppercase text-ink"
    >
      {[...name][0]}
    </span>
  );
}
