import { Button, Group, Modal, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useState, type ReactNode } from "react";
import { common } from "./messages";
import { ErrorNote } from "./states";

/** When the component goes and takes the focus with it, gives the focus back to where it was before. */
export function useReturnFocus(): void {
  const [opener] = useState(document.activeElement);
  useEffect(
    () => () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    },
    [opener],
  );
}

interface DialogProps {
  title: string;
  size?: string | number;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that is open while it is mounted. */
export function Dialog({ title, size, onClose, children }: DialogProps) {
  useReturnFocus();
  return (
    <Modal opened title={title} size={size} onClose={onClose} closeOnClickOutside={false}>
      {children}
    </Modal>
  );
}

interface FormDialogProps {
  title: string;
  verb?: string;
  danger?: boolean;
  disabled?: boolean;
  size?: string | number;
  /** The dialog closes when this succeeds, and shows the error when it throws. */
  onSubmit: () => unknown;
  onClose: () => void;
  /** More buttons, at the left. */
  extra?: ReactNode;
  children: ReactNode;
}

export function FormDialog({
  title,
  verb = common.save,
  danger,
  disabled,
  size,
  onSubmit,
  onClose,
  extra,
  children,
}: FormDialogProps) {
  const submit = useMutation({ mutationFn: async () => await onSubmit(), onSuccess: onClose });
  return (
    <Dialog title={title} size={size} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          submit.mutate();
        }}
      >
        <Stack gap="sm">
          {children}
          <ErrorNote error={submit.error} />
          <Group gap="xs" mt={4}>
            {extra}
            <Button variant="default" ml="auto" onClick={onClose}>
              {common.cancel}
            </Button>
            <Button type="submit" color={danger ? "red" : undefined} disabled={disabled} loading={submit.isPending}>
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
