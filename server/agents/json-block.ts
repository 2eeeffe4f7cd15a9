/** The text of a message's last fenced `json` block. A fence inside a JSON string is part of that string. */
export function lastJsonBlock(message: string): string | undefined {
  const opening = /(```|~~~)json[ \t]*(?=[\r\n{])/gi;
  let block: string | undefined;
  for (let match = opening.exec(message); match; match = opening.exec(message)) {
    const end = closingFence(message, opening.lastIndex, match[0].slice(0, 3));
    block = message.slice(opening.lastIndex, end).trim();
    opening.lastIndex = end;
  }
  return block;
}

function closingFence(message: string, from: number, fence: string): number {
  let inString = false;
  for (let at = from; at < message.length; at++) {
    const character = message[at];
    // No JSON string spans lines, so a stray quote hides nothing past its own.
    if (character === "\n") inString = false;
    else if (character === '"') inString = !inString;
    else if (inString && character === "\\") at++;
    else if (!inString && message.startsWith(fence, at)) return at;
  }
  return message.length;
}
