import { Button, Group, SegmentedControl, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import { usePaged } from "../api/queries";
import { common, Dialog, Loaded, Time } from "../ui";
import { DiffView } from "../ui/Code";
import { asSaved, changeDraft, nameOf, textOf, type Draft } from "./drafts";
import { m } from "./messages";
import { readScript } from "./queries";

export function HistoryDialog({ draft, onClose }: { draft: Draft; onClose: () => void }) {
  const { id } = draft;
  const [number, setNumber] = useState(draft.base!.version);
  const [against, setAgainst] = useState("previous");
  const versions = usePaged(["studio", "versions", id], (cursor) =>
    body(api.GET("/api/v1/scripts/{id}/versions", { params: { path: { id }, query: { cursor } } })),
  );
  const pair = useQuery({
    queryKey: ["studio", "version", id, number],
    queryFn: () => Promise.all([readScript(id, number), number > 1 ? readScript(id, number - 1) : undefined]),
  });

  const restore = () => {
    changeDraft(draft.key, { content: asSaved(pair.data![0]).content });
    onClose();
  };

  return (
    <Dialog title={`${m.history} · ${nameOf(draft)}`} size={960} onClose={onClose}>
      <div className="history">
        <div className="tree">
          <Loaded query={versions}>
            {(items) =>
              items.map((version) => (
                <button
                  key={version.number}
                  className="tree-item"
                  aria-current={version.number === number || undefined}
                  onClick={() => setNumber(version.number)}
                >
                  {m.version(version.number)}{" "}
                  <small className="clip">
                    {version.author && `${version.author} · `}
                    <Time value={version.created} />
                  </small>
                </button>
              ))
            }
          </Loaded>
          {versions.hasNextPage && (
            <Button variant="subtle" onClick={() => void versions.fetchNextPage?.()}>
              {common.more}
            </Button>
          )}
        </div>
        <Stack gap="xs" miw={0}>
          <Group justify="space-between">
            <SegmentedControl
              aria-label={m.compare}
              value={against}
              onChange={setAgainst}
              data={[
                { value: "previous", label: m.withPrevious },
                { value: "editor", label: m.withEditor },
              ]}
            />
            <Button disabled={!pair.data} onClick={restore}>
              {m.restore}
            </Button>
          </Group>
          <Loaded query={pair}>
            {([chosen, previous]) =>
              against === "editor" ? (
                <DiffView label={m.differences} before={textOf(chosen.content)} after={textOf(draft.content)} />
              ) : (
                <DiffView
                  label={m.differences}
                  before={previous ? textOf(previous.content) : ""}
                  after={textOf(chosen.content)}
                />
              )
            }
          </Loaded>
        </Stack>
      </div>
    </Dialog>
  );
}
