import clsx from "clsx";
import { LoaderCircle } from "lucide-react";
import type { ComponentProps } from "react";

const variants = {
  secondary: "border-line-strong bg-surface shadow-card hover:bg-subtle aria-expanded:bg-subtle",
  primary: "border-transparent bg-ink text-surface hover:bg-ink/85",
  /** Only for what needs a person. */
  accent: "border-transparent bg-accent-solid text-white hover:brightness-95",
  ghost: "border-transparent text-muted hover:bg-ink/5 hover:text-ink",
  danger: "border-transparent bg-danger-solid text-white hover:brightness-95",
};

type Look = {
  variant?: keyof typeof variants;
  /** For an icon alone, which then needs an `aria-label`. */
  square?: boolean;
};

/** Also makes a link look like a button. */
export function buttonClass({ variant = "secondary", square }: Look = {}): string {
  return clsx(
    "inline-flex min-h-7 max-w-full shrink-0 touch-manipulation items-center justify-center gap-1.5 rounded-md border text-sm font-medium",
    "touch:min-h-11 touch:min-w-11 disabled:opacity-50 [&_svg]:size-3.5 [&_svg]:shrink-0 touch:[&_svg]:size-4",
    square ? "min-w-7" : "px-2.5 py-0.5 touch:px-3",
    variants[variant],
  );
}

export type ButtonProps = ComponentProps<"button"> &
  Look & {
    /** Give it, true or false, to each button that sends something. A double click or a held key then counts once. */
    busy?: boolean;
  };

export function Button({
  variant,
  square,
  busy,
  className,
  children,
  onClick,
  onKeyDown,
  ...rest
}: ButtonProps) {
  const sends = busy !== undefined;
  return (
    <button
      type="button"
      className={clsx(buttonClass({ variant, square }), className)}
      // Not `disabled`, which would drop the keyboard's focus.
      aria-disabled={busy || undefined}
      // The reply to a first click can come before the second.
      onClick={(event) => (busy || (sends && event.detail > 1) ? event.preventDefault() : onClick?.(event))}
      onKeyDown={(event) =>
        sends && event.repeat && event.key === "Enter" ? event.preventDefault() : onKeyDown?.(event)
      }
      {...rest}
    >
      {/* It takes the place of the button's own icon. */}
      {busy && <LoaderCircle className="motion-safe:animate-spin [&+svg]:hidden" />}
      {busy && square ? null : children}
    </button>
  );
}
