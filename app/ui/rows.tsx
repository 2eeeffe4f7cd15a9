import type { ReactNode } from "react";
import { Button } from "./button";

export function Rows({ label, children }: { label: string; children: ReactNode }) {
  return (
    <ul aria-label={label} className="card divide-y">
      {children}
    </ul>
  );
}

type RowProps = { icon?: ReactNode; title: ReactNode; detail: ReactNode; children?: ReactNode };

/** Children are the row's controls, which drop below its text where there is no room beside it. */
export function Row({ icon, title, detail, children }: RowProps) {
  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 py-2.5">
      {icon}
      <div className="min-w-0 flex-1 basis-36">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-0.5 font-medium wrap-anywhere">{title}</div>
        <div className="text-xs text-muted wrap-anywhere">{detail}</div>
      </div>
      {children && <div className="ml-auto flex flex-wrap items-center justify-end gap-1">{children}</div>}
    </li>
  );
}

type ButtonProps = { verb: string; name: string; busy?: boolean; onClick(): void; children?: ReactNode };

/** A row's button, which shows its verb. An icon that everyone knows, such as a pencil, may stand in for that. */
export function RowButton({ verb, name, children, ...rest }: ButtonProps) {
  return (
    <Button
      variant="ghost"
      square={Boolean(children)}
      title={verb}
      aria-label={`${verb}: ${name}`}
      className="max-md:px-2!"
      {...rest}
    >
      {children ?? verb}
    </Button>
  );
}
