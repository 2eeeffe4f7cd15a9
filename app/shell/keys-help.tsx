import { actions } from "@/server/engine/actions.ts";
import { Dialog } from "../ui/dialog";
import { Key } from "../ui/key";

const groups: Record<string, [what: string, ...keys: string[]][]> = {
  Anywhere: [
    ["Command palette", "Ctrl/⌘", "K"],
    ["Start a flow", "N"],
    ["Send a form, or confirm", "Ctrl/⌘", "Enter"],
    ["Close a form", "Esc"],
    ["This list", "?"],
  ],
  "On the board": [
    ["Next card", "J"],
    ["Previous card", "K"],
    ["Column to the left", "H"],
    ["Column to the right", "L"],
    ["Open the flow run", "Enter"],
    ["Back to the board", "Esc"],
    ["Search", "/"],
    ["Move up in the backlog", "Shift", "K"],
    ["Move down in the backlog", "Shift", "J"],
  ],
  "On a card": [
    ["Take the proposal", "T"],
    ["Edit the proposal", "E"],
    ["Pick an option", "1–9"],
    ...Object.values(actions).map(({ label, key }): [string, string] => [label, key.toUpperCase()]),
    ["Confirm what a key selected", "Ctrl/⌘", "Enter"],
    ["Write to the agent", "W"],
    ["Review the changes", "V"],
    ["Claim or release", "C"],
    ["Open the menu", "I"],
  ],
};

export function KeysHelp({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <div className="gap-8 sm:columns-2">
        {Object.entries(groups).map(([title, rows]) => (
          <section key={title} className="mb-4 break-inside-avoid">
            <h3 className="mb-1 text-xs font-medium text-muted">{title}</h3>
            <dl>
              {rows.map(([what, ...keys]) => (
                <div key={what} className="flex h-7 items-center justify-between">
                  <dt>{what}</dt>
                  <dd className="flex gap-1">
                    {keys.map((key) => (
                      <Key key={key}>{key}</Key>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
