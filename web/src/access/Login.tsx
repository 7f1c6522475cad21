import { Button, Divider, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import { refresh } from "../api/queries";
import { ErrorNote, Note, useTitle } from "../ui";
import { m } from "./messages";

/** Takes the reason that the server has left when a login through the identity provider failed. */
function takeProviderFailure(): string | undefined {
  const reason = /(?:^|; )sluice_login_failure=([^;]+)/.exec(document.cookie)?.[1];
  document.cookie = "sluice_login_failure=; Path=/; Max-Age=0";
  return reason && decodeURIComponent(reason);
}

const providerFailure = takeProviderFailure();

export function Login({ sso }: { sso: boolean }) {
  useTitle(m.logIn);
  const [user, setUser] = useState("");
  const [password, setPassword] = useState("");
  const login = useMutation({
    mutationFn: () => body(api.POST("/api/v1/login", { body: { user, password } })),
    onSuccess: () => refresh(),
  });

  return (
    <main className="login-page">
      <form
        aria-label={m.logIn}
        onSubmit={(event) => {
          event.preventDefault();
          login.mutate();
        }}
      >
        <Stack gap="sm">
          <h1 className="brand">
            <svg viewBox="0 0 16 16" width="20" height="20" aria-hidden>
              <path d="M2 4h12M2 8h8.5M2 12h5" />
            </svg>
            Sluice
          </h1>
          {providerFailure && login.isIdle && <Note tone="danger">{providerFailure}</Note>}
          {sso && (
            <>
              <Button component="a" href="/api/v1/login/oidc">
                {m.withProvider}
              </Button>
              <Divider label={m.or} />
            </>
          )}
          <TextInput
            label={m.user}
            autoComplete="username"
            autoCapitalize="none"
            autoFocus={!sso}
            required
            withAsterisk={false}
            value={user}
            onChange={(event) => setUser(event.target.value)}
          />
          <PasswordInput
            label={m.password}
            autoComplete="current-password"
            required
            withAsterisk={false}
            value={password}
            onChange={(event) => setPassword(event.target.value)}
          />
          <ErrorNote error={login.error} />
          <Button type="submit" mt={4} variant={sso ? "default" : "filled"} loading={login.isPending}>
            {m.logIn}
          </Button>
        </Stack>
      </form>
    </main>
  );
}
