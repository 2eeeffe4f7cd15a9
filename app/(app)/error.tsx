"use client";

// It is part of every page's first load, in a chunk of its own, so it imports as little as it can.
import { Button } from "@/app/ui/button";

export default function PageError({ error }: { error: Error }) {
  return (
    <div role="alert" className="flex flex-col items-center gap-2 px-4 py-10 text-center">
      <p className="font-medium">This page ran into an error</p>
      <p className="max-w-sm text-muted wrap-anywhere">{error.message}</p>
      <Button onClick={() => location.reload()}>Reload</Button>
    </div>
  );
}
