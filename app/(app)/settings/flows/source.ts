import { loadLater } from "@/app/ui/load-later";

export const Source = loadLater(async () => (await import("./code-mirror")).CodeMirror);
