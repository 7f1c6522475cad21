import createClient from "openapi-fetch";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type Diagnostic = Schemas["Diagnostic"];
export type Script = Schemas["Script"];

export const api = createClient<paths>();

/** A request that the server turned down, with the script's faults if they are the reason. */
export class Refusal extends Error {
  constructor(message: string, readonly diagnostics: Diagnostic[]) {
    super(message);
  }
}

interface Answer<T> {
  data?: T;
  error?: Schemas["Problem"];
  response: Response;
}

/** Gives an answer's body, or throws its problem. */
export async function body<T>(request: Promise<Answer<T>>): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.ok) throw new Refusal(error?.detail ?? response.statusText, error?.diagnostics ?? []);
  return data as T;
}
