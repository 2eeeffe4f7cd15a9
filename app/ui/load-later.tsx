import { type ComponentType, lazy, Suspense } from "react";

function NotLoaded() {
  return (
    <p role="alert" className="text-xs text-danger">
      Part of this page could not be loaded. Reload it.
    </p>
  );
}

/** A component whose code comes when it is first shown. If the network fails it, the rest of the page lives on. */
export function loadLater<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const Loaded = lazy<ComponentType<Props>>(async () => ({ default: await load().catch(() => NotLoaded) }));
  return (props: Props) => (
    <Suspense>
      <Loaded {...props} />
    </Suspense>
  );
}
