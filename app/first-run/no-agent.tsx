import { useMe } from "../client/me";
import { Link } from "../ui/link";

/** With `said`, the text above has named the trouble already. */
export function NoAgent({ said, onLeave }: { said?: boolean; onLeave?(): void }) {
  return (
    <p className="notice text-xs">
      {!said && "This flow needs an agent, and none is ready on the server. "}
      {useMe().isAdmin ? (
        <Link href="/settings/agents" className="link font-medium" onClick={onLeave}>
          Connect an agent
        </Link>
      ) : (
        "An admin can connect an agent."
      )}
    </p>
  );
}
