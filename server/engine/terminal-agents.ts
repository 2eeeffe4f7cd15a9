/** `answer`: a card can answer it. `notify`: a card says to answer in the terminal. `none`: no hook reports it. */
type Ability = "answer" | "notify" | "none";

type TerminalAgent = {
  label: string;
  permissions: Ability;
  questions: Ability;
  /** Whether a message from the board can continue the session when its turn has ended. */
  messages: boolean;
};

/** What each agent's hooks can do in a person's own terminal. The board and the hooks both read this. */
const definitions = {
  claude: { label: "Claude", permissions: "answer", questions: "answer", messages: true },
  codex: { label: "Codex", permissions: "answer", questions: "answer", messages: true },
  opencode: { label: "OpenCode", permissions: "answer", questions: "answer", messages: true },
  gemini: { label: "Gemini", permissions: "notify", questions: "notify", messages: false },
} satisfies Record<string, TerminalAgent>;

export type TerminalAgentName = keyof typeof definitions;

export const terminalAgents: Record<TerminalAgentName, TerminalAgent> = definitions;
export const terminalAgentNames = Object.keys(definitions) as [TerminalAgentName, ...TerminalAgentName[]];
