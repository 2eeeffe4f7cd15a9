"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Bell, BellOff } from "lucide-react";
import { type Outputs, trpc } from "@/app/client/api";
import { pushObstacle, refreshDevices, useTurnOnPush } from "@/app/push/turn-on";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { PageHeader } from "@/app/ui/page-header";
import { QueryState } from "@/app/ui/query-state";
import { RelativeTime } from "@/app/ui/relative-time";
import { Row, Rows } from "@/app/ui/rows";
import { toast } from "@/app/ui/toast";

type Device = Outputs["push"]["devices"][number];

export default function NotificationsPage() {
  const devices = useQuery(trpc.push.devices.queryOptions());
  return (
    <>
      <PageHeader
        title="Notifications"
        description="Get notified of each new card and its proposal, even with the board closed. An unanswered card gets one reminder."
      />
      <QueryState query={devices}>
        {(items) => (
          <Rows label="Your devices">
            {!items.some(({ current }) => current) && <ThisDevice />}
            {items.map((device) => (
              <DeviceRow key={device.id} device={device} />
            ))}
          </Rows>
        )}
      </QueryState>
      <p className="mt-3 text-xs text-muted">
        To add a phone, sign it in with the QR code under Account, and open this page there. Signing out turns
        a device's notifications off.
      </p>
    </>
  );
}

function ThisDevice() {
  const turnOn = useTurnOnPush();
  const obstacle = pushObstacle();
  return (
    <Row
      icon={<BellOff className="size-4 text-muted" />}
      title="This device"
      detail={obstacle ?? "Notifications are off."}
    >
      {!obstacle && (
        <Button variant="primary" {...turnOn}>
          Turn on
        </Button>
      )}
    </Row>
  );
}

function DeviceRow({ device: { id, name, current, created_at } }: { device: Device }) {
  const sendTest = useMutation(
    trpc.push.test.mutationOptions({ onSuccess: () => toast(`A test is on its way to ${name}.`) }),
  );
  const remove = useMutation(trpc.push.remove.mutationOptions({ onSettled: refreshDevices }));
  const obstacle = current && pushObstacle();
  return (
    <Row
      icon={<Bell className="size-4 text-muted" />}
      title={
        <>
          {name} {current && <Badge>This device</Badge>}
        </>
      }
      detail={
        obstacle ? (
          <span className="text-warning">{obstacle}</span>
        ) : (
          <>
            Turned on <RelativeTime at={created_at} />
          </>
        )
      }
    >
      <Button
        variant="ghost"
        aria-label={`Send a test to ${name}`}
        busy={sendTest.isPending}
        onClick={() => sendTest.mutate({ id })}
      >
        Send a test
      </Button>
      <Button aria-label={`Turn off ${name}`} busy={remove.isPending} onClick={() => remove.mutate({ id })}>
        Turn off
      </Button>
    </Row>
  );
}
