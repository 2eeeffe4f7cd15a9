import { Suspense } from "react";
import { Loading } from "../ui/query-state";
import { Entrance } from "./entrance";
import { SignInForm } from "./sign-in-form";

export const metadata = { title: "Sign in" };

export default function SignInPage() {
  return (
    <Entrance
      title="Sign in to Needs You"
      footer={
        <>
          No password? Run <code className="whitespace-nowrap text-ink">needs-you login</code> on the server
          for a link, scan the QR code in Settings on a signed-in computer, or ask an admin.
        </>
      }
    >
      <Suspense fallback={<Loading />}>
        <SignInForm />
      </Suspense>
    </Entrance>
  );
}
