import { type Outputs, queryClient, trpc } from "@/app/client/api";

export type ChatService = Outputs["chat"]["list"]["items"][number];

export const refreshChat = () => queryClient.invalidateQueries(trpc.chat.list.queryFilter());
