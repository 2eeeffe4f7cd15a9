import clsx from "clsx";
import { useEffect, useState } from "react";
import { Column, takesRoom } from "./column";
import type { Filter } from "./filter";
import type { Counts, LoadedLane } from "./use-lanes";

/** Longer than it takes to read a card, so that the inbox does not jump each time that a merge passes through. */
const LINGER_MS = 20_000;

type Props = {
  lanes: LoadedLane[];
  filter: Filter;
  counts: Counts;
  /** The inbox is empty, and has given up its room. */
  roomy: boolean;
};

/** The two columns on one side of the inbox. They share a strip, which shrinks to a rail while both are empty. */
export function Side({ lanes, filter, counts, roomy }: Props) {
  const filled = lanes.filter(takesRoom).length;
  const [lingers, setLingers] = useState(false);
  const isFilled = filled > 0;
  useEffect(() => {
    const timer = setTimeout(() => setLingers(isFilled), isFilled ? 0 : LINGER_MS);
    return () => clearTimeout(timer);
  }, [isFilled]);
  const isOpen = isFilled || lingers;

  return (
    <div
      className={clsx(
        "flex min-h-0 gap-2",
        roomy ? "*:data-rail:grow-0" : ["shrink-0 flex-col", isOpen && "w-54 2xl:w-64"],
      )}
      style={roomy ? { flex: filled ? `${filled} 1 0` : "none", minWidth: 0 } : undefined}
    >
      {lanes.map((loaded) => (
        <Column
          key={loaded.lane}
          {...loaded}
          filter={filter}
          count={counts[loaded.lane]}
          rail={roomy ? !takesRoom(loaded) : !isOpen}
        />
      ))}
    </div>
  );
}
