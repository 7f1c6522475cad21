import { useWindowEvent } from "@mantine/hooks";

interface Actions {
  onDebug: () => void;
  onSave: () => void;
  onFormat: () => void;
}

function actionFor(event: KeyboardEvent, actions: Actions): (() => void) | undefined {
  const modifier = event.ctrlKey || event.metaKey;
  if (modifier && event.key === "Enter") return actions.onDebug;
  if (modifier && event.key === "s") return actions.onSave;
  if (event.shiftKey && event.altKey && event.code === "KeyF") return actions.onFormat;
  return undefined;
}

/** Binds the studio's keys, which do nothing while a dialog is open. */
export function useShortcuts(actions: Actions): void {
  useWindowEvent("keydown", (event) => {
    const action = actionFor(event, actions);
    if (!action || document.querySelector("[aria-modal]")) return;
    event.preventDefault();
    action();
  });
}
