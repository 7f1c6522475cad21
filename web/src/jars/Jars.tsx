import { Button, FileInput, Group, Stack, TextInput } from "@mantine/core";
import { IconPackage, IconTrash, IconUpload } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { Needs } from "../access/Needs";
import { api, body, type Schemas } from "../api/client";
import { readAll, refresh } from "../api/queries";
import { formatBytes } from "../i18n/format";
import { quoteName } from "../tables/ddl";
import {
  common,
  confirm,
  Copyable,
  DataTable,
  Dialog,
  Empty,
  Facts,
  FormDialog,
  IconButton,
  Note,
  Page,
  Tag,
  Time,
  useParam,
} from "../ui";
import { m } from "./messages";

type Jar = Schemas["Jar"];

const referenceOf = ({ name, version }: Jar): string => `${name}@${version}`;

export default function Jars() {
  const [uploading, setUploading] = useState(false);
  const [opened, open] = useParam("jar");
  const jars = useQuery({
    queryKey: ["jars", "library"],
    queryFn: () => readAll((cursor) => body(api.GET("/api/v1/jars", { params: { query: { cursor } } }))),
    select: (all) => all.toSorted((a, b) => a.name.localeCompare(b.name) || b.version - a.version),
  });
  const shown = jars.data?.find((jar) => referenceOf(jar) === opened);

  const isLatestOfSeveral = (jar: Jar) => {
    const versions = jars.data!.filter(({ name }) => name === jar.name);
    return versions.length > 1 && versions[0] === jar;
  };

  const remove = (jar: Jar) =>
    confirm({
      title: m.deleteTitle(referenceOf(jar)),
      message: m.deleteHint,
      verb: common.delete,
      action: async () => {
        await body(api.DELETE("/api/v1/jars/{name}/versions/{version}", { params: { path: jar } }));
        await refresh("jars");
      },
    });

  return (
    <Page
      title={m.jars}
      description={m.about}
      actions={
        <Needs right="jars">
          <Button leftSection={<IconUpload size={14} />} onClick={() => setUploading(true)}>
            {m.upload}
          </Button>
        </Needs>
      }
    >
      <DataTable
        label={m.jars}
        rows={jars}
        rowKey={(jar) => jar.id}
        empty={<Empty icon={IconPackage} title={m.none} hint={m.noneHint} />}
        columns={[
          {
            title: common.name,
            cell: (jar) => (
              <Link href={`/jars?jar=${encodeURIComponent(referenceOf(jar))}`} replace>
                {jar.name}
              </Link>
            ),
          },
          {
            title: m.version,
            width: 110,
            cell: (jar) => (
              <Group gap={6}>
                {jar.version} {isLatestOfSeveral(jar) && <Tag tone="accent">{m.latest}</Tag>}
              </Group>
            ),
          },
          {
            title: m.contents,
            cell: ({ info: { functions, factories = [], drivers = [] } }) =>
              [functions && m.functionsN(functions.length), ...factories, ...drivers].filter(Boolean).join(", ") || "–",
          },
          { title: m.flink, width: 80, cell: (jar) => jar.flink ?? m.any },
          { title: m.size, width: 100, align: "right", cell: (jar) => formatBytes(jar.size) },
          { title: m.uploaded, width: 130, cell: (jar) => <Time value={jar.created} /> },
          {
            width: 44,
            cell: (jar) => (
              <Needs right="jars">
                <IconButton icon={IconTrash} label={m.deleteJar(referenceOf(jar))} onClick={() => remove(jar)} />
              </Needs>
            ),
          },
        ]}
      />
      {uploading && <UploadDialog onClose={() => setUploading(false)} />}
      {shown && <JarDialog jar={shown} onClose={() => open(null)} />}
    </Page>
  );
}

function UploadDialog({ onClose }: { onClose: () => void }) {
  const [file, setFile] = useState<File | null>(null);
  const [typed, setName] = useState<string>();
  const [flink, setFlink] = useState("");
  const name = typed ?? file?.name ?? "";

  const upload = async () => {
    const headers = { "Content-Type": "application/java-archive" };
    await body(
      api.POST("/api/v1/jars/{name}", {
        params: { path: { name }, query: { flink } },
        headers,
        body: "",
        bodySerializer: () => file,
      }),
    );
    await refresh("jars");
  };

  return (
    <FormDialog title={m.upload} verb={common.add} disabled={!file} onSubmit={upload} onClose={onClose}>
      <FileInput
        data-autofocus
        label={m.file}
        placeholder={m.chooseFile}
        accept=".jar"
        leftSection={<IconUpload size={14} />}
        value={file}
        onChange={setFile}
      />
      <TextInput
        required
        label={common.name}
        description={m.nameHint}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <TextInput
        label={m.release}
        description={m.releaseHint}
        value={flink}
        onChange={(event) => setFlink(event.target.value)}
      />
    </FormDialog>
  );
}

function createFunction(className: string, jar: Jar): string {
  const name = className
    .replace(/^.*[.$]/, "")
    .replace(/(?<=[a-z0-9])(?=[A-Z])/g, "_")
    .toLowerCase();
  return `CREATE FUNCTION ${quoteName(name)} AS '${className}' USING JAR '${referenceOf(jar)}';`;
}

function JarDialog({ jar, onClose }: { jar: Jar; onClose: () => void }) {
  const { functions, factories, drivers } = jar.info;
  return (
    <Dialog size={880} title={referenceOf(jar)} onClose={onClose}>
      <Stack>
        <Facts
          items={[
            [m.size, formatBytes(jar.size)],
            [m.digest, <Copyable text={jar.digest} />],
            [m.factories, factories?.join(", ")],
            [m.drivers, drivers?.join(", ")],
          ]}
        />
        {functions && (
          <DataTable
            label={m.functions}
            rows={functions}
            rowKey={(f) => f.class}
            columns={[
              { title: m.class, width: "35%", cell: (f) => <code>{f.class}</code> },
              { title: m.kind, width: 120, cell: (f) => <Tag>{f.kind}</Tag> },
              { title: m.statement, cell: (f) => <Copyable text={createFunction(f.class, jar)} /> },
            ]}
          />
        )}
        {!functions && !factories && !drivers && <Note>{m.nothingKnown}</Note>}
      </Stack>
    </Dialog>
  );
}
