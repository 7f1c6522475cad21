const key = "sluice.workspace";

/**
 * The workspace that this tab has asked for: by a link, by a switch, or as the last tab did. Each tab keeps its own, so
 * that a switch in one never sends another's job elsewhere.
 */
const asked =
  new URLSearchParams(location.search).get("workspace") ?? sessionStorage.getItem(key) ?? localStorage.getItem(key);

let current: string | undefined;
let user: string | undefined;

/** Settles on one of the caller's workspaces. It stays for as long as the caller may use it. */
export function enterWorkspace(caller: string, allowed: string[]): string | undefined {
  user = caller;
  current = [current, asked, "default", ...allowed].find((name) => name && allowed.includes(name)) ?? undefined;
  if (current) sessionStorage.setItem(key, current);
  return current;
}

export function currentWorkspace(): string | undefined {
  return current;
}

/** The user and the workspace, by which a page keys what it keeps in the browser. It is known before any page loads. */
export function currentScope(): [user?: string, workspace?: string] {
  return [user, current];
}

/** Loads the page's list anew, so that nothing of the last workspace is left on screen. */
export function switchWorkspace(name: string): void {
  sessionStorage.setItem(key, name);
  localStorage.setItem(key, name);
  location.assign(`/${location.pathname.split("/")[1]}`);
}
