import { draggable, dropTargetForElements } from "@atlaskit/pragmatic-drag-and-drop/adapter/element-adapter";
import { combine } from "@atlaskit/pragmatic-drag-and-drop/utils/combine";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { trpc } from "../client/api";
import { refresh } from "../client/live";
import { Button } from "../ui/button";
import { EditButton, HoldButtons } from "./backlog-buttons";

const idOf = (card: Element | null | undefined) => Number(card?.getAttribute("data-backlog")) || null;

/** The buttons of a card in the backlog. They also make the card itself draggable. */
export function CardControls({ flowRun }: { flowRun: FlowRunSummary }) {
  const { id } = flowRun;
  const ref = useRef<HTMLDivElement>(null);
  const [edge, setEdge] = useState<"top" | "bottom" | null>(null);
  const { mutate: move } = useMutation(
    trpc.backlog.move.mutationOptions({ onSettled: () => refresh(trpc.board.pathKey()) }),
  );

  useEffect(() => {
    const element = ref.current?.closest<HTMLElement>("[data-card]");
    if (!element) return;
    function edgeAt(y: number) {
      const { top = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
      return y < top + height / 2 ? "top" : "bottom";
    }
    return combine(
      draggable({ element }),
      dropTargetForElements({
        element,
        canDrop: ({ source }) => source.element !== element,
        getIsSticky: () => true,
        onDrag: ({ location }) => setEdge(edgeAt(location.current.input.clientY)),
        onDragLeave: () => setEdge(null),
        onDrop({ source, location }) {
          setEdge(null);
          const moved = idOf(source.element);
          const before = idOf(
            edgeAt(location.current.input.clientY) === "top" ? element : element.nextElementSibling,
          );
          if (moved && moved !== before) move({ id: moved, before });
        },
      }),
    );
  }, [move]);

  function step(direction: "up" | "down") {
    const card = ref.current?.closest("[data-card]");
    const other = idOf(direction === "up" ? card?.previousElementSibling : card?.nextElementSibling);
    if (other) move(direction === "up" ? { id, before: other } : { id: other, before: id });
  }

  const icon = { variant: "ghost", square: true, className: "relative" } as const;
  return (
    <div ref={ref} className="-mr-1.5 flex flex-wrap items-center">
      <div className="mr-auto flex gap-1">
        <HoldButtons flowRun={flowRun} className="relative px-2! text-xs! text-ink" />
      </div>
      <EditButton flowRun={flowRun} {...icon} />
      <Button
        {...icon}
        aria-label="Move up"
        title="Move up (Shift K)"
        data-key="K"
        onClick={() => step("up")}
      >
        <ArrowUp />
      </Button>
      <Button
        {...icon}
        aria-label="Move down"
        title="Move down (Shift J)"
        data-key="J"
        onClick={() => step("down")}
      >
        <ArrowDown />
      </Button>
      {edge && (
        <div
          className={clsx(
            "absolute inset-x-0 h-0.5 rounded bg-ink",
            edge === "top" ? "-top-[5px]" : "-bottom-[5px]",
          )}
        />
      )}
    </div>
  );
}
