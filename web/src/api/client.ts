import createClient from "openapi-fetch";
import { currentWorkspace } from "../access/workspace";
import { common } from "../ui/messages";
import { connectionLost, isGatewayFailure } from "./connection";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type Diagnostic = Schemas["Diagnostic"];
export type Script = Schemas["Script"];

/** A request that the server turned down, with the script's faults if they are the reason. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly diagnostics: Diagnostic[],
  ) {
    super(message);
  }
}

/** A request that got no answer. */
export class Unreachable extends Error {}

let unauthenticated: (() => void) | undefined;

/** Sets who is told that the login has ended. */
export function onUnauthenticated(listener: () => void): void {
  unauthenticated = listener;
}

/** Every request of the console passes through here. */
async function send(request: Request): Promise<Response> {
  const workspace = currentWorkspace();
  if (workspace && !request.headers.has("Sluice-Workspace")) request.headers.set("Sluice-Workspace", workspace);
  const response = await fetch(request).catch((error: unknown) => {
    if (request.signal.aborted) throw error;
  });
  if (response?.status === 401) unauthenticated?.();
  if (response && !isGatewayFailure(response)) return response;
  connectionLost();
  throw new Unreachable(common.unreachable);
}

export const api = createClient<paths>({ fetch: send });

/** Opens one of the server's WebSockets. */
export function openSocket(path: string, query: Record<string, string>): WebSocket {
  const url = new URL(path, location.origin.replace(/^http/, "ws"));
  for (const [name, value] of Object.entries({ ...query, workspace: currentWorkspace() ?? "" })) {
    url.searchParams.set(name, value);
  }
  return new WebSocket(url);
}

interface Answer<T> {
  data?: T;
  error?: Schemas["Problem"];
  response: Response;
}

/** Gives an answer's body, or throws its problem. */
export async function body<T>(request: Promise<Answer<T>>): Promise<T> {
  const { data, error, response } = await request;
  if (!response.ok) throw new ApiError(error?.detail ?? response.statusText, response.status, error?.diagnostics ?? []);
  return data as T;
}
