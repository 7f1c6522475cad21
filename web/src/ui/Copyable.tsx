import { Group } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import { IconButton } from "./bits";
import { common } from "./messages";

/** Text on one line, with a button that copies it. `truncateStart` suits a path, whose end matters most. */
export function Copyable({ text, truncateStart }: { text: string; truncateStart?: boolean }) {
  const { copy, copied } = useClipboard();
  return (
    <Group gap={4} wrap="nowrap" w={0} miw="100%">
      <code className="clip" title={text} dir={truncateStart ? "rtl" : undefined}>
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
