import { buttonClass } from "./ui/button";

export default function NotFound() {
  return (
    <main className="flex h-dvh flex-col items-center justify-center gap-4">
      <h1 className="text-base font-semibold">There is no such page</h1>
      <a href="/" className={buttonClass()}>
        Go to the board
      </a>
    </main>
  );
}
