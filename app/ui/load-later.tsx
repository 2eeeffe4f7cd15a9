import { type ComponentType, useEffect } from "react";
import { createStore } from "../client/store";

function NotLoaded() {
  return (
    <p role="alert" className="text-xs text-danger">
      Part of this page could not be loaded. Reload it.
    </p>
  );
}

/**
 * A component whose code comes when it is first shown. Until then `Plain` stands in, and if the network fails it, `Failed`.
 * React's `lazy` would hold the component back for 300 ms, however fast it came.
 */
export function loadLater<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  Plain?: ComponentType<Props>,
  Failed = Plain,
) {
  const loaded = createStore<ComponentType<Props> | undefined>(Plain);
  return function Later(props: Props) {
    const Shown = loaded.useValue();
    useEffect(() => {
      load().then(loaded.set, () => loaded.set(Failed ?? NotLoaded));
    }, []);
    return Shown && <Shown {...props} />;
  };
}
