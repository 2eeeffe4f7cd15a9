export function Avatar({ name }: { name: string }) {
  return (
    <span
      aria-hidden
      // Drawn by CSS, so that the letter is no part of the text around it.
      data-initial={[...name][0]}
      className="flex size-5 shrink-0 items-center justify-center rounded-full bg-line-strong text-[10px] font-semibold uppercase text-ink before:content-[attr(data-initial)]"
    />
  );
}
