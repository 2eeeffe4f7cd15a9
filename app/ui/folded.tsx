import clsx from "clsx";
import { type ReactNode, useEffect, useRef, useState } from "react";

/** Opens all that is cut inside the element. False where nothing was. */
export function unfold(element: ParentNode): boolean {
  const buttons = element.querySelectorAll<HTMLElement>("[data-fold][aria-expanded=false]");
  for (const button of buttons) button.click();
  return buttons.length > 0;
}

type Props = { end?: boolean; short?: boolean; tall?: boolean; children: ReactNode };

/** Cuts what is tall, and says so with a button that shows the rest. With `end`, the end is what stays. */
export function Folded({ end, short, tall, children }: Props) {
  const content = useRef<HTMLDivElement>(null);
  const [cut, setCut] = useState(false);
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const element = content.current;
    if (!element || open) return;
    const observer = new ResizeObserver(() =>
      setCut(element.offsetHeight > (element.parentElement?.offsetHeight ?? 0)),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [open]);

  return (
    <div>
      <div
        className={clsx(
          "flex flex-col overflow-clip",
          !open && [end || short ? "max-h-36" : tall ? "max-h-192" : "max-h-60", end && "justify-end"],
          !open && cut && (end ? "mask-t-from-85%" : "mask-b-from-85%"),
        )}
      >
        <div ref={content} className="min-w-0 shrink-0">
          {children}
        </div>
      </div>
      {cut && (
        <button
          type="button"
          data-fold
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="min-h-6 text-xs font-medium text-muted hover:text-ink touch:min-h-11 touch:min-w-11"
        >
          {open ? "Show less" : "Show all"}
        </button>
      )}
    </div>
  );
}
