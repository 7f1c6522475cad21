import { useEffect } from "react";
import { useLocation, useSearch } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useCaller } from "../access/identity";

/** Puts the workspace in every address, so that a shared link opens in it. A user of only the default one gets none. */
export function useWorkspaceInAddress(): void {
  const [path] = useLocation();
  const search = useSearch();
  const { here, workspaces } = useCaller();
  const name = workspaces.some((workspace) => workspace.name !== "default") ? here?.name : undefined;

  useEffect(() => {
    const params = new URLSearchParams(location.search);
    if (!name || params.get("workspace") === name) return;
    params.set("workspace", name);
    navigate(`${location.pathname}?${params}${location.hash}`, { replace: true });
  }, [name, path, search]);
}
