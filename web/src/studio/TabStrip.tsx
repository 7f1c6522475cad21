import { IconBulb, IconPlus, IconX } from "@tabler/icons-react";
import { useEffect, useRef } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { forgetEditor } from "../editor/Editor";
import { confirm, IconButton } from "../ui";
import { addressOf, closeDraft, isDirty, nameOf, openDraft, type Draft } from "./drafts";
import { m } from "./messages";
import { endRun } from "./runs";

export function newDraft(sql = ""): void {
  navigate(addressOf(openDraft(m.untitled, { sql })));
}

export function closeTab(draft: Draft): void {
  closeDraft(draft.key);
  if (location.pathname === addressOf(draft)) navigate("/studio", { replace: true });
  endRun(draft.key);
  forgetEditor(draft.key);
}

function askToClose(draft: Draft): void {
  if (isDirty(draft)) {
    confirm({
      title: m.discardTitle,
      message: m.discardMessage(nameOf(draft)),
      verb: m.discard,
      action: () => closeTab(draft),
    });
  } else closeTab(draft);
}

export function TabStrip({ drafts, current }: { drafts: Draft[]; current: Draft | undefined }) {
  const shown = useRef<HTMLLIElement>(null);
  useEffect(() => void shown.current?.scrollIntoView({ block: "nearest" }), [current?.key]);
  return (
    <nav className="tab-strip" aria-label={m.openScripts}>
      <ul>
        {drafts.map((draft) => (
          <li key={draft.key} ref={draft === current ? shown : undefined}>
            <Link
              href={addressOf(draft)}
              className="clip"
              title={draft.path}
              aria-current={draft === current ? "page" : undefined}
            >
              {nameOf(draft)}
            </Link>
            {isDirty(draft) && <span className="dirty" role="img" aria-label={m.unsaved} title={m.unsaved} />}
            <IconButton size="sm" icon={IconX} label={m.closeTab(nameOf(draft))} onClick={() => askToClose(draft)} />
          </li>
        ))}
      </ul>
      <IconButton icon={IconPlus} label={m.newScript} onClick={() => newDraft()} />
      <IconButton ml="auto" icon={IconBulb} label={m.examples} onClick={() => navigate("/studio?welcome")} />
    </nav>
  );
}
