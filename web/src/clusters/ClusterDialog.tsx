import { NativeSelect, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, body } from "../api/client";
import { difference } from "../api/difference";
import { refresh } from "../api/queries";
import { choices, common, FormDialog, PairsField } from "../ui";
import { m } from "./messages";
import { byName, type Cluster, type Kind } from "./queries";

const examples: Record<Kind, string> = {
  flink: "http://jobmanager:8081",
  yarn: "http://resourcemanager:8088",
  kubernetes: "http://{id}-rest.flink:8081",
};

/** Adds a cluster, or edits the one given. */
export function ClusterDialog({ cluster, onClose }: { cluster?: Cluster; onClose: () => void }) {
  const [name, setName] = useState(cluster?.name ?? "");
  const [type, setType] = useState((cluster?.type ?? "flink") as Kind);
  const [addresses, setAddresses] = useState(cluster?.urls.join("\n") ?? "");
  const [flink, setFlink] = useState(cluster?.flink ?? "");
  const [config, setConfig] = useState(cluster?.config ?? {});

  const save = async () => {
    // Addresses that are as they were shown are not sent, since their passwords are masked.
    const urls = addresses === cluster?.urls.join("\n") ? undefined : addresses.split(/\s+/).filter(Boolean);
    const settings = { urls, flink: type === "flink" ? undefined : flink, config: difference(cluster?.config, config) };
    await body(
      cluster
        ? api.PATCH("/api/v1/clusters/{name}", { ...byName(name), body: settings })
        : api.POST("/api/v1/clusters", { body: { name, type, ...settings } }),
    );
    await refresh("clusters");
  };

  return (
    <FormDialog
      size={600}
      title={cluster ? m.editTitle(name) : m.add}
      verb={cluster ? common.save : common.add}
      onSubmit={save}
      onClose={onClose}
    >
      {!cluster && (
        <SimpleGrid cols={2}>
          <TextInput
            required
            data-autofocus
            label={common.name}
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
          <NativeSelect
            label={m.kind}
            data={choices(m.kinds)}
            value={type}
            onChange={(event) => setType(event.target.value as Kind)}
          />
        </SimpleGrid>
      )}
      <Textarea
        required
        rows={2}
        label={m.addresses}
        description={m.addressHints[type]}
        placeholder={examples[type]}
        value={addresses}
        onChange={(event) => setAddresses(event.target.value)}
      />
      {type !== "flink" && (
        <TextInput
          label={m.release}
          description={m.releaseHint}
          value={flink}
          onChange={(event) => setFlink(event.target.value)}
        />
      )}
      <PairsField label={m.config} description={m.configHint} value={config} onChange={setConfig} />
    </FormDialog>
  );
}
