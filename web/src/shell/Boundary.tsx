import { Button } from "@mantine/core";
import { IconBug } from "@tabler/icons-react";
import { Component, type ReactNode } from "react";
import { Empty } from "../ui";
import { m } from "./messages";

/** Keeps the menu alive when a page throws, or when its code is gone after an upgrade of the server. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  render(): ReactNode {
    const { error } = this.state;
    return error ? (
      <Empty
        icon={IconBug}
        title={m.crashed}
        hint={error.message}
        action={<Button onClick={() => location.reload()}>{m.reload}</Button>}
      />
    ) : (
      this.props.children
    );
  }
}
