import { api, body, type Diagnostic, type Script } from "../api/client";
import { DebugRun } from "../debug/run";

/** What a button's request came to. */
export interface Outcome {
  message?: string;
  failed?: boolean;
  diagnostics?: Diagnostic[];
  run?: DebugRun;
  jobId?: string;
  sql?: string;
}

function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

export async function validate(script: Script): Promise<Outcome> {
  const { valid, statements, diagnostics } = await body(api.POST("/api/v1/validate", { body: script }));
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  return { diagnostics, failed: !valid, message: valid ? `Valid: ${count(statements.length, "statement")}` : count(errors, "error") };
}

export async function debug(script: Script): Promise<Outcome> {
  const session = await body(api.POST("/api/v1/debug", { body: script }));
  return { run: new DebugRun(session), diagnostics: session.diagnostics };
}

export async function submit(script: Script, name: string): Promise<Outcome> {
  const job = await body(api.POST("/api/v1/jobs", { body: { ...script, name } }));
  return { message: `Submitted ${job.name}.`, jobId: job.id };
}

export async function saveToCatalog(script: Script): Promise<Outcome> {
  const { changes, diagnostics } = await body(api.POST("/api/v1/execute", { body: { ...script, definitionsOnly: true } }));
  const done = changes.map(({ action, kind, name }) => `${action} ${kind} ${name}`).join(", ");
  return { diagnostics, message: done ? `Saved: ${done}` : "The script changes nothing in the catalog." };
}

export async function format({ sql }: Script): Promise<Outcome> {
  return body(api.POST("/api/v1/format", { body: { sql } }));
}

export async function openExample(name: string): Promise<Outcome> {
  const { sql } = await body(api.POST("/api/v1/examples/{name}/open", { params: { path: { name } } }));
  return { sql };
}
