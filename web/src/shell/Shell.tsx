import { Button } from "@mantine/core";
import { IconMapOff, IconPlugConnectedX } from "@tabler/icons-react";
import { Suspense } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { PageNeeds } from "../access/Needs";
import { useConnected } from "../api/connection";
import { pages } from "../pages";
import { Empty, Loading, Page } from "../ui";
import { Boundary } from "./Boundary";
import { Header } from "./Header";
import { m } from "./messages";
import { Navigation } from "./Navigation";
import type { PageEntry } from "./page";
import { useWorkspaceInAddress } from "./useWorkspaceInAddress";

export function Shell() {
  const [path] = useLocation();
  const connected = useConnected();
  useWorkspaceInAddress();
  const current = pages.find((page) => `${path}/`.startsWith(`${page.path}/`));

  return (
    <div className="shell">
      <Header />
      <Navigation current={current} />
      <main id="content" tabIndex={-1}>
        {!connected && (
          <div className="lost" role="alert">
            <IconPlugConnectedX size={16} /> {m.lost}
          </div>
        )}
        <Boundary key={current?.path}>
          <Suspense fallback={<Loading />}>
            <CurrentPage page={current} path={path} />
          </Suspense>
        </Boundary>
      </main>
    </div>
  );
}

function CurrentPage({ page, path }: { page: PageEntry | undefined; path: string }) {
  if (path === "/") return <Redirect to="/studio" replace />;
  if (!page) return <NotFound />;
  return (
    <PageNeeds right={page.needs ?? "viewer"}>
      <page.View />
    </PageNeeds>
  );
}

function NotFound() {
  return (
    <Page title={m.notFound}>
      <Empty
        icon={IconMapOff}
        title={m.notFoundHint}
        action={
          <Button component={Link} href="/studio" variant="default">
            {m.home}
          </Button>
        }
      />
    </Page>
  );
}
