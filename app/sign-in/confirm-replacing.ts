import { api } from "../client/api";
import { confirm } from "../ui/confirm";

/** Whether to go on with something that signs this browser in. It asks first if that ends another sign-in. */
export async function mayReplaceSignIn(action: string): Promise<boolean> {
  const me = await api.account.me.query().catch(() => null);
  if (!me) return true;
  return confirm({
    title: `Sign ${me.name} out of this browser?`,
    description: `You are signed in as ${me.name}, and this replaces that sign-in. If the link is meant for someone else, cancel and send it to them: it works only once.`,
    action,
  });
}
