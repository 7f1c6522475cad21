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
  const [previousUser, previousWorkspace] = currentScope();
  const allowed = identity.workspaces.map((workspace) => workspace.name);
  const name = enterWorkspace(identity.user, allowed);

  // What the page has loaded belongs to one user in one workspace.
  const userChanged = previousUser && previousUser !== identity.user;
  const workspaceChanged = previousWorkspace && previousWorkspace !== name;
  if (userChanged || workspaceChanged) location.assign("/");

  return { ...identity, here: identity.workspaces.find((workspace) => workspace.name === name) };
}

/** Shows the console once the caller is known, and the login whenever they are not. */
export function Gate({ children }: { children: ReactNode }) {
  const query = useQuery({ queryKey: ["me"], queryFn: readCaller });
  useEffect(() => onUnauthenticated(() => void refresh("me")), []);
  return (
    <Loaded query={query}>
      {(caller) => {
        if (!caller.user) return <Login sso={caller.sso} />;
        if (!caller.here) return <NoWorkspace user={caller.user} />;
        return <CallerContext value={caller}>{children}</CallerContext>;
      }}
    </Loaded>
  );
}

function NoWorkspace({ user }: { user: string }) {
  const action = (
    <Button variant="default" onClick={logOut}>
      {m.logOut}
    </Button>
  );
  return (
    <main className="login-page">
      <Empty icon={IconDoorOff} title={m.noWorkspace} hint={m.noWorkspaceHint(user)} action={action} />
    </main>
  );
}
