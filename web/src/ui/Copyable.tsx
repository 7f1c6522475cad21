import { Group } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import { IconButton } from "./bits";
import { common } from "./messages";

/** Text on one line, with a button that copies it. What is known `byItsEnd`, as a path is, is cut at its start. */
export function Copyable({ text, byItsEnd }: { text: string; byItsEnd?: boolean }) {
  const { copy, copied } = useClipboard();
  return (
    <Group gap={4} wrap="nowrap" w={0} miw="100%">
      <code className="clip" title={text} dir={byItsEnd ? "rtl" : undefined}>
        <bdi>{text}</bdi>
      </code>
      <IconButton
        size="sm"
        icon={copied ? IconCheck : IconCopy}
        label={copied ? common.copied : common.copy}
        onClick={() => copy(text)}
      />
    </Group>
  );
}
