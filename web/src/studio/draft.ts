import { useState } from "react";

/** Text that the browser keeps between visits. */
export function useDraft(name: string): [string, (text: string) => void] {
  const key = `sluice.${name}`;
  const [text, setText] = useState(() => localStorage.getItem(key) ?? "");
  return [text, (next) => {
    setText(next);
    try {
      localStorage.setItem(key, next);
    } catch {
      localStorage.removeItem(key); // Too large to keep; an older draft would mislead.
    }
  }];
}
