import { Button, Kbd } from "@mantine/core";
import { useOs } from "@mantine/hooks";
import { IconPlayerPlay, IconPlus } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { navigate } from "wouter/use-browser-location";
import { holds, useCaller } from "../access/identity";
import { api, body, type Schemas } from "../api/client";
import { ErrorNote, Loaded } from "../ui";
import { addressOf, openDraft } from "./drafts";
import { m } from "./messages";
import { runOnOpen } from "./runs";
import { newDraft } from "./TabStrip";

const titleOf = ({ name, title }: Schemas["Example"]) => m.exampleTitles[name] ?? title;
const lastStatement = (sql: string) =>
  sql
    .trim()
    .split(/;\s*\n/)
    .at(-1);

export function Welcome() {
  const examples = useQuery({
    queryKey: ["studio", "examples"],
    queryFn: () => body(api.GET("/api/v1/examples")),
    staleTime: Infinity,
  });
  const isDeveloper = holds(useCaller(), "developer");
  const open = useMutation({
    mutationFn: async (example: Schemas["Example"]) => {
      const { sql } = isDeveloper
        ? await body(api.POST("/api/v1/examples/{name}/open", { params: { path: { name: example.name } } }))
        : example;
      const draft = openDraft(example.name.replace(/^\d+-/, ""), { sql });
      runOnOpen.add(draft.key);
      navigate(addressOf(draft));
    },
  });
  const mod = useOs() === "macos" ? "⌘" : "Ctrl";
  const keys = { run: `${mod} Enter`, save: `${mod} S`, complete: "Ctrl Space", format: "Shift Alt F" };

  return (
    <div className="welcome">
      <div>
        <h1>{m.welcome}</h1>
        <p className="muted">{m.welcomeHint}</p>
        <Button leftSection={<IconPlus size={14} />} onClick={() => newDraft()}>
          {m.newScript}
        </Button>
        <h2>
          {m.examples} <span className="muted">{isDeveloper ? m.examplesHint : m.viewerHint}</span>
        </h2>
        <ErrorNote error={open.error} />
        <Loaded query={examples}>
          {({ items }) => (
            <div className="examples">
              {items.map((example) => (
                <button key={example.name} disabled={open.isPending} onClick={() => open.mutate(example)}>
                  <strong>
                    <IconPlayerPlay size={15} /> {titleOf(example)}
                  </strong>
                  <code>{lastStatement(example.sql)}</code>
                </button>
              ))}
            </div>
          )}
        </Loaded>
        <div className="shortcuts">
          {(Object.keys(keys) as (keyof typeof keys)[]).map((action) => (
            <span key={action}>
              <Kbd size="sm">{keys[action]}</Kbd> {m.shortcuts[action]}
            </span>
          ))}
        </div>
      </div>
    </div>
  );
}
