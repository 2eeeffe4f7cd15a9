"use client";

import { Button } from "../ui/button";
import { Empty } from "../ui/query-state";

export default function PageError({ error }: { error: Error }) {
  return (
    <div role="alert">
      <Empty
        title="This page ran into an error"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        {error.message}
      </Empty>
    </div>
  );
}
