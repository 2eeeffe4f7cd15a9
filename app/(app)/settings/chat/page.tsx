"use client";

import { useQuery } from "@tanstack/react-query";
import { trpc } from "@/app/client/api";
import { PageHeader } from "@/app/ui/page-header";
import { QueryState } from "@/app/ui/query-state";
import { keptFresh } from "@/app/ui/settings-list";
import { ServiceCard } from "./service-card";

export default function ChatPage() {
  const chat = useQuery({ ...trpc.chat.list.queryOptions(), ...keptFresh });
  return (
    <>
      <PageHeader
        title="Chat"
        description="Post cards to your group, and answer them there. The bot asks you to confirm each typed action."
      />

      <QueryState query={chat}>
        {({ items, interpreter }) => (
          <div className="flex flex-col gap-4">
            {items.map((service) => (
              <ServiceCard key={service.name} service={service} />
            ))}
            <p className="text-xs text-muted">
              {interpreter ? (
                <>
                  Requests in plain words are read by <code>{interpreter}</code>. To choose another,
                </>
              ) : (
                "Only commands are understood. For requests in plain words,"
              )}{" "}
              set <code>chat.interpreter</code> in <code>config.yaml</code>.
            </p>
          </div>
        )}
      </QueryState>
    </>
  );
}
