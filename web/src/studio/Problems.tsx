import type { EditorView } from "@codemirror/view";
import { Button, Stack } from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import { ApiError } from "../api/client";
import { applyFix, reveal } from "../editor/assist";
import { Empty, ErrorNote, Failure, Loading, Tag } from "../ui";
import { toneIcons } from "../ui/bits";
import { toneOf } from "../ui/states";
import { m } from "./messages";
import type { Verdict } from "./useValidation";

export function VerdictTag({ verdict: { result, error } }: { verdict: Verdict }) {
  if (error instanceof ApiError) return <Tag tone="danger">{m.errors(1)}</Tag>;
  if (!result || (result.valid && result.statements.length === 0)) return null;
  if (!result.valid) {
    const errors = result.diagnostics.filter(({ severity }) => severity === "error");
    return <Tag tone="danger">{m.errors(errors.length)}</Tag>;
  }

  return (
    <>
      <Tag>{m.valid(result.statements.length)}</Tag>
      {!result.embedded && <Tag tone="warning">{m.needsFlink}</Tag>}
    </>
  );
}

export function Problems({ view, verdict: { result, fresh, error, recheck } }: { view: EditorView; verdict: Verdict }) {
  if (error instanceof ApiError) {
    return (
      <Stack p={8}>
        <ErrorNote error={error} />
      </Stack>
    );
  }
  if (!result) return error ? <Failure error={error} retry={recheck} /> : <Loading />;
  if (result.diagnostics.length === 0) {
    return <Empty icon={IconCircleCheck} title={m.noProblems} hint={m.noProblemsHint} />;
  }

  return (
    <ul className="problems" aria-label={m.problems}>
      {result.diagnostics.map((d, i) => {
        const Glyph = toneIcons[toneOf(d)];
        return (
          <li key={i} data-tone={toneOf(d)}>
            <button onClick={() => reveal(view, d)}>
              <Glyph size={15} />{" "}
              <code className="muted">
                {d.line}:{d.column}
              </code>{" "}
              <span>
                {d.message} {d.hint && <span className="muted">— {d.hint}</span>}
              </span>
            </button>
            {d.fix && (
              <Button
                size="compact-xs"
                variant="default"
                disabled={!fresh}
                title={m.replaceWith(d.fix.text)}
                onClick={() => applyFix(view, d.fix!)}
              >
                {m.fix}
              </Button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
