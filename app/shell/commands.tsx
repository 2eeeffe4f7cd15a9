import { Command, Plus } from "lucide-react";
import { useEffect, useState } from "react";
import { useMe } from "../client/me";
import { launch, openLauncher } from "../launcher/open-launcher";
import { Button } from "../ui/button";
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
  const close = () => setShown(null);

  useKeys((key) => {
    if (key === "?") setShown("keys");
    else if (key === "n" && canAct) openLauncher();
    else return false;
    return true;
  });
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setShown((now) => (now === "palette" ? null : "palette"));
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <>
      <Button
        variant="ghost"
        className="max-sm:hidden"
        title="Ctrl+K or ⌘K"
        onClick={() => setShown("palette")}
      >
        <Command />
        Commands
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
      {shown === "palette" && <Palette onClose={close} onShowKeys={() => setShown("keys")} />}
      {shown === "keys" && <KeysHelp onClose={close} />}
    </>
  );
}
