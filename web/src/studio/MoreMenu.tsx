import { Menu } from "@mantine/core";
import {
  IconActivity,
  IconArrowBackUp,
  IconCopy,
  IconDatabaseImport,
  IconDots,
  IconDownload,
  IconHistory,
  IconPencil,
  IconTestPipe,
  IconTrash,
} from "@tabler/icons-react";
import { navigate } from "wouter/use-browser-location";
import { Needs } from "../access/Needs";
import { api, body } from "../api/client";
import { refresh } from "../api/queries";
import { common, confirm, download, IconButton, notify, notifyFailure } from "../ui";
import { changeDraft, isDirty, nameOf, scriptOf, type Draft } from "./drafts";
import { m } from "./messages";
import { debugRequest } from "./runs";
import type { Naming } from "./saving";
import { closeTab } from "./TabStrip";

async function saveToCatalog({ content }: Draft): Promise<void> {
  const { changes } = await body(
    api.POST("/api/v1/execute", { body: { ...scriptOf(content), definitionsOnly: true } }),
  );
  const descriptions = changes.map(({ action, name }) => {
    const shortName = name.replace(/^default_catalog\.(default_database\.)?/, "");
    return `${m.changes[action]} ${shortName}`;
  });
  notify(changes.length > 0 ? m.catalogSaved(descriptions.join(", ")) : m.catalogSame);
  void refresh("studio");
}

async function saveAsTest(draft: Draft): Promise<void> {
  const request = { ...(await debugRequest(draft)), cluster: undefined };
  const { yaml, warnings = [] } = await body(api.POST("/api/v1/tests", { body: request }));
  download(`${nameOf(draft)}.test.yaml`, yaml, "application/yaml");
  warnings.forEach((warning) => notify(warning));
}

async function deleteScript(draft: Draft): Promise<void> {
  await body(api.DELETE("/api/v1/scripts/{id}", { params: { path: { id: draft.id } } }));
  closeTab(draft);
  await refresh("studio", "scripts");
}

interface MoreMenuProps {
  draft: Draft;
  onName: (naming: Naming) => void;
  onHistory: () => void;
}

export function MoreMenu({ draft, onName, onHistory }: MoreMenuProps) {
  const { key, base, content } = draft;
  const name = nameOf(draft);
  return (
    <Menu position="bottom-start">
      <Menu.Target>
        <IconButton icon={IconDots} label={m.more} />
      </Menu.Target>
      <Menu.Dropdown>
        <Needs>
          <Menu.Item
            leftSection={<IconDatabaseImport size={15} />}
            onClick={() =>
              confirm({
                title: m.saveToCatalog,
                message: m.catalogMessage,
                verb: m.saveToCatalog,
                danger: false,
                action: () => saveToCatalog(draft),
              })
            }
          >
            {m.saveToCatalog}
          </Menu.Item>
          <Menu.Item
            leftSection={<IconTestPipe size={15} />}
            onClick={() => void saveAsTest(draft).catch(notifyFailure)}
          >
            {m.saveAsTest}
          </Menu.Item>
        </Needs>
        <Menu.Item leftSection={<IconDownload size={15} />} onClick={() => download(`${name}.sql`, content.sql)}>
          {m.download}
        </Menu.Item>
        {content.job && (
          <Menu.Item
            leftSection={<IconActivity size={15} />}
            onClick={() => navigate(`/jobs/${encodeURIComponent(content.job!)}`)}
          >
            {m.openJob}
          </Menu.Item>
        )}
        {base && (
          <>
            <Menu.Divider />
            <Menu.Item leftSection={<IconHistory size={15} />} onClick={onHistory}>
              {m.history}
            </Menu.Item>
            <Needs>
              <Menu.Item leftSection={<IconPencil size={15} />} onClick={() => onName("move")}>
                {m.rename}
              </Menu.Item>
              <Menu.Item leftSection={<IconCopy size={15} />} onClick={() => onName("copy")}>
                {m.saveAs}
              </Menu.Item>
            </Needs>
            <Menu.Item
              leftSection={<IconArrowBackUp size={15} />}
              disabled={!isDirty(draft)}
              onClick={() =>
                confirm({
                  title: m.discardTitle,
                  message: m.discardMessage(name),
                  verb: m.discard,
                  action: () => changeDraft(key, { content: base.content }),
                })
              }
            >
              {m.revert}
            </Menu.Item>
            <Needs>
              <Menu.Item
                c="var(--danger)"
                leftSection={<IconTrash size={15} />}
                onClick={() =>
                  confirm({
                    title: m.deleteTitle,
                    message: m.deleteMessage(name),
                    verb: common.delete,
                    action: () => deleteScript(draft),
                  })
                }
              >
                {common.delete}
              </Menu.Item>
            </Needs>
          </>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
