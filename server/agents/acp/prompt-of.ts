import type { ContentBlock } from "@agentclientprotocol/sdk/unstable";
import type { Image } from "../agent-task.ts";

/** An agent that takes no images still has their paths, in the text. */
export function promptOf(
  { text, images = [] }: { text: string; images?: Image[] },
  acceptsImages: boolean,
): ContentBlock[] {
  return [{ type: "text", text }, ...(acceptsImages ? images : [])];
}
