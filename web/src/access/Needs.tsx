import { IconLock } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Empty, Page } from "../ui";
import { holds, useCaller, type Right } from "./identity";
import { m } from "./messages";

interface Props {
  right?: Right;
  children: ReactNode;
}

/** Offers controls only to those whom the server would let use them. */
export function Needs({ right = "developer", children }: Props) {
  return holds(useCaller(), right) && children;
}

/** The same for a whole page, which a shared address can lead anyone to. */
export function PageNeeds({ right = "developer", children }: Props) {
  if (holds(useCaller(), right)) return children;
  const rightNames = { ...m.roles, jars: m.jars, "server-admin": m.serverAdmin };
  return (
    <Page title={m.noAccess}>
      <Empty icon={IconLock} title={m.pageNeeds(rightNames[right])} hint={m.pageNeedsHint} />
    </Page>
  );
}
