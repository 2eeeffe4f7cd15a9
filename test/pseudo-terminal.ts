import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { expect, onTestFinished } from "vitest";

const size = { cols: 140, rows: 60 };

/** Runs a program as a person's terminal would, and reads its screen. */
export function openTerminal([program, ...args]: string[], cwd: string, env: object) {
  const display = new xterm.Terminal({ ...size, allowProposedApi: true });
  const terminal = spawn(program, args, {
    ...size,
    cwd,
    name: "xterm-256color",
    env: { LANG: "C.UTF-8", ...env },
  });
  terminal.onData((output) => display.write(output));
  // Programs ask the terminal about itself as they start.
  display.onData((reply) => terminal.write(reply));
  const exited = new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode)));
  /** As closing the window does: the device goes away, and the program gets SIGHUP. */
  const close = () => terminal.destroy();
  onTestFinished(close);

  function screen() {
    const { active } = display.buffer;
    const lines = Array.from({ length: size.rows }, (_, row) => active.getLine(active.baseY + row));
    return lines
      .map((line) => line?.translateToString(true))
      .filter(Boolean)
      .join("\n");
  }

  return {
    screen,
    close,
    exited,
    device: terminal._pty,
    press: (keys: string) => terminal.write(keys),
    shows: (text: string | RegExp) => expect.poll(screen, { timeout: 45_000 }).toMatch(text),
  };
}
