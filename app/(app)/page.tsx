import { Suspense } from "react";
import { Board } from "@/app/board/board";

export default function BoardPage() {
  return (
    <>
      <h1 className="sr-only">Board</h1>
      {/* The filters come from the address, which a prebuilt page does not know. */}
      <Suspense>
        <Board />
      </Suspense>
    </>
  );
}
