"use client";

import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { trpc } from "@/app/client/api";
import { Button } from "@/app/ui/button";
import { CopyButton } from "@/app/ui/copy-button";
import { Dialog, DialogActions } from "@/app/ui/dialog";
import { LoopbackWarning } from "../secret-dialog";

export function PhoneSignIn() {
  const { data: link, mutate, reset, isPending } = useMutation(trpc.account.phoneLink.mutationOptions());

  // A code that no longer works leaves the screen.
  useEffect(() => {
    if (!link) return;
    const timer = setTimeout(reset, link.minutes * 60_000);
    return () => clearTimeout(timer);
  }, [link, reset]);

  return (
    <>
      <Button busy={isPending} onClick={() => mutate()}>
        Show QR code
      </Button>
      {link && (
        <Dialog
          title="Sign in on a phone"
          description={`Whoever scans this is signed in as you. It works once, within ${link.minutes} minutes.`}
          onClose={reset}
        >
          <LoopbackWarning link={link} />
          {/* biome-ignore lint/performance/noImgElement: the image is a data URL */}
          <img
            src={link.qr_code}
            alt="QR code of the sign-in link"
            className="mx-auto size-60 rounded-lg border"
          />
          <DialogActions>
            <CopyButton text={link.url} label="Copy link" />
            <Button variant="primary" data-autofocus onClick={reset}>
              Done
            </Button>
          </DialogActions>
        </Dialog>
      )}
    </>
  );
}
