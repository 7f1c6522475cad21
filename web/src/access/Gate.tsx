import { Button } from "@mantine/core";
import { IconDoorOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useEffect, type ReactNode } from "react";
import { api, body, onUnauthenticated } from "../api/client";
import { refresh } from "../api/queries";
import { Empty, Loaded } from "../ui";
import { logOut } from "./AccountMenu";
import "./access.css";
import { CallerContext, type Caller } from "./identity";
import { Login } from "./Login";
import { m } from "./messages";
import { currentScope, enterWorkspace } from "./workspace";

async function readCaller(): Promise<Caller> {
  const identity = await body(api.GET("/api/v1/me"));
  if (!identity.user) return identity;
  const [shownTo, before] = currentScope();
  const name = enterWorkspace(
    identity.user,
    identity.workspaces.map((workspace) => workspace.name),
  );
  // What the page has loaded belongs to one user in one workspace.
  if (shownTo && (shownTo !== identity.user || (before && before !== name))) location.assign("/");
  return { ...identity, here: identity.workspaces.find((workspace) => workspace.name === name) };
}

/** Shows the console once the caller is known, and the login whenever they are not. */
export function Gate({ children }: { children: ReactNode }) {
  const query = useQuery({ queryKey: ["me"], queryFn: readCaller });
  useEffect(() => onUnauthenticated(() => void refresh("me")), []);
  return (
    <Loaded query={query}>
      {(caller) =>
        !caller.user ? (
          <Login sso={caller.sso} />
        ) : !caller.here ? (
          <main className="door">
            <Empty
              icon={IconDoorOff}
              title={m.noWorkspace}
              hint={m.noWorkspaceHint(caller.user)}
              action={
                <Button variant="default" onClick={logOut}>
                  {m.logOut}
                </Button>
              }
            />
          </main>
        ) : (
          <CallerContext value={caller}>{children}</CallerContext>
        )
      }
    </Loaded>
  );
}
