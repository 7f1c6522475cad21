import { useEffect, useState, type ReactNode } from "react";
import { FormDialog } from "./dialogs";

interface Question {
  title: string;
  message: ReactNode;
  /** The button's word, which names the action. */
  verb: string;
  danger?: boolean;
  action: () => unknown;
}

let ask: ((question: Question) => void) | undefined;

/** Asks before an action. The dialog stays open while the action runs, and shows its failure. */
export function confirm(question: Question): void {
  ask?.(question);
}

export function Confirmations() {
  const [question, setQuestion] = useState<Question>();

  useEffect(() => {
    ask = setQuestion;
  }, []);

  return (
    question && (
      <FormDialog
        title={question.title}
        verb={question.verb}
        danger={question.danger ?? true}
        onSubmit={question.action}
        onClose={() => setQuestion(undefined)}
      >
        <div style={{ overflowWrap: "anywhere" }}>{question.message}</div>
      </FormDialog>
    )
  );
}
