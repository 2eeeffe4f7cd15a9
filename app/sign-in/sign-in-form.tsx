"use client";

import { useSearchParams } from "next/navigation";
import { useEffect } from "react";
import { postAuth } from "../client/post-auth";
import { Loading } from "../ui/query-state";
import { mayReplaceSignIn } from "./confirm-replacing";
import { CredentialsForm } from "./credentials-form";
import { useLinkSecret } from "./link-secret";

// Other things follow `#` too, such as the anchor of the page that led here.
const SECRET_LENGTH = 64;

/** Anyone can write `next` into a link, so it may lead only to this server. */
function destinationOf(next: string | null): string {
  const url = next && URL.canParse(next, location.origin) ? new URL(next, location.origin) : null;
  return url?.href.startsWith(`${location.origin}/`) ? url.href : "/";
}

export function SignInForm() {
  const query = useSearchParams();
  const secret = useLinkSecret();
  const isLink = secret?.length === SECRET_LENGTH;
  useEffect(() => {
    if (!isLink) return;
    void mayReplaceSignIn("Use the link").then((yes) =>
      location.replace(yes ? `/api/auth/link/${secret}` : "/"),
    );
  }, [isLink, secret]);

  if (isLink) return <Loading />;
  return (
    <>
      {query.get("link") === "spent" && (
        <p role="alert" className="notice">
          That link was already used, or has expired. Get a new one, or use your password.
        </p>
      )}
      <CredentialsForm
        action="Sign in"
        send={(fields) => postAuth("sign-in", fields)}
        destination={() => destinationOf(query.get("next"))}
      />
    </>
  );
}
