import { Plus } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useMe } from "../client/me";
import { launch, openLauncher } from "../launcher/open-launcher";
import { Button } from "../ui/button";
import { Key } from "../ui/key";
import { loadLater } from "../ui/load-later";
import { useKeys } from "./use-keys";

const Launcher = loadLater(async () => (await import("../launcher/launcher")).Launcher);
const Palette = loadLater(async () => (await import("../palette/palette")).Palette);
const KeysHelp = loadLater(async () => (await import("./keys-help")).KeysHelp);

/** What can be called up from every page: the launcher, the command palette and the list of keys. */
export function Commands() {
  const { canAct } = useMe();
  const launching = launch.useValue();
  const [shown, setShown] = useState<"palette" | "keys" | null>(null);
  const [line, setLine] = useState("");
  const close = () => setShown(null);
  function togglePalette() {
    setLine("");
    setShown(shown === "palette" ? null : "palette");
  }

  useKeys((key) => {
    if (key === "?") setShown("keys");
    else if (key === "n" && canAct) openLauncher();
    else return false;
    return true;
  });
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { key, metaKey, ctrlKey } = event;
    const isEarly = shown === "palette" && key.length === 1 && !document.querySelector("[cmdk-input]");
    if (metaKey || ctrlKey ? key !== "k" : !isEarly) return;
    event.preventDefault();
    if (metaKey || ctrlKey) togglePalette();
    // Typed while the palette's code was still on its way.
    else setLine(line + key);
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);

  return (
    <>
      <Button
        variant="ghost"
        className="max-sm:hidden"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={togglePalette}
      >
        Commands
        <span aria-hidden className="contents touch:hidden">
          <Key>Ctrl/⌘ K</Key>
        </span>
      </Button>
      {canAct && (
        <Button
          className="md:mr-2 max-md:border-transparent max-md:bg-transparent max-md:shadow-none"
          title="Start a flow (N)"
          onClick={() => openLauncher()}
        >
          <Plus className="max-md:size-5!" />
          <span className="max-md:sr-only">Start a flow</span>
        </Button>
      )}
      {/* What is typed while its code loads was meant for the dialog. */}
      {(launching || shown) && <span hidden data-dialog-coming />}
      {launching && <Launcher prefilled={launching} onClose={() => launch.set(null)} />}
      {shown === "palette" && (
        <Palette line={line} onType={setLine} onClose={close} onShowKeys={() => setShown("keys")} />
      )}
      {shown === "keys" && <KeysHelp onClose={close} />}
    </>
  );
}
