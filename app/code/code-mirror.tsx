import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import clsx from "clsx";
import { type Ref, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef } from "react";
import type { Problem } from "@/server/flows/yaml/problem.ts";
import { codeLook } from "./code-look";
import { usualLineEnd, withLineEnds } from "./line-ends";
import { type Checked, problemsIn } from "./problems";
import { typingHelp } from "./typing-help";

export type SourceHandle = { goTo(problem: Problem): void };

type Props = {
  text: string;
  checked?: Checked;
  /** Without it, the text can only be read. */
  onChange?(text: string): void;
  handle?: Ref<SourceHandle>;
};

/** The word at a problem's place; at the end of a line, the character before it. */
function rangeOf(doc: Text, { line, column }: Problem) {
  const { from: start, text } = doc.line(Math.min(line, doc.lines));
  const at = Math.max(0, Math.min(column, text.length) - 1);
  const length = /^[\w.-]+|^\S+|^./.exec(text.slice(at))?.[0].length ?? 0;
  return { from: start + at, to: start + at + length };
}

// The editor keeps line ends of one kind.
const shows = ({ state }: EditorView, text: string) => state.doc.eq(state.toText(text));

export function CodeMirror({ text, checked, onChange, handle }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  // It outlasts a moment in which the text is a single line.
  const lineEnd = useRef("\n");
  const editable = onChange !== undefined;
  const firstText = useEffectEvent(() => text);
  const changed = useEffectEvent(({ docChanged, transactions, state }: ViewUpdate) => {
    const typed = docChanged && !transactions.some((each) => each.annotation(Transaction.remote));
    if (!typed) return;
    lineEnd.current = usualLineEnd(text) ?? lineEnd.current;
    onChange?.(withLineEnds(state.doc.toString(), text, lineEnd.current));
  });

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: firstText(),
      extensions: [
        yaml(),
        codeLook,
        lineNumbers(),
        EditorView.lineWrapping,
        EditorView.editable.of(editable),
        EditorState.readOnly.of(!editable),
        EditorView.contentAttributes.of({ "aria-label": "Source", tabindex: "0" }),
        // Room for the bar that stays at the bottom of the page.
        EditorView.scrollMargins.of(() => ({ bottom: 220 })),
        editable
          ? [history(), typingHelp, keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab])]
          : [],
        EditorView.updateListener.of((update) => changed(update)),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [editable]);

  // A later effect could come after the next key, and undo it.
  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || shows(editor, text)) return;
    const changes = { from: 0, to: editor.state.doc.length, insert: text };
    editor.dispatch({ changes, annotations: Transaction.remote.of(true) });
  }, [text]);

  useLayoutEffect(() => {
    const editor = view.current;
    // Marks move with the text as it is typed, so those of an older text are left as they are.
    if (!editor || checked?.source !== text) return;
    const marks = problemsIn(checked).map((problem) => ({
      ...problem,
      ...rangeOf(editor.state.doc, problem),
    }));
    editor.dispatch(setDiagnostics(editor.state, marks));
  }, [checked, text]);

  useImperativeHandle(handle, () => ({
    goTo(problem) {
      const editor = view.current;
      if (!editor) return;
      const anchor = rangeOf(editor.state.doc, problem).from;
      editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
      editor.focus();
    },
  }));

  // Below 16 px, a phone zooms in on a field that gets the focus.
  return (
    <div
      ref={parent}
      className={clsx("text-xs", editable && "touch:text-[max(16px,1rem)] [&_.cm-content]:min-h-72!")}
    />
  );
}
