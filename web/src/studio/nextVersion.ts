import type { Schemas } from "../api/client";
import { difference } from "../api/difference";
import { configOf, type Content } from "./drafts";

type Version = Schemas["Version"];

/**
 * The request that upgrades a job to what the forms say.
 * A setting that they lack is unset, but a blank variable keeps its value.
 */
export function upgradeOf(content: Content, running: Version): Schemas["Upgrade"] {
  const variables = Object.fromEntries(
    Object.entries(content.variables ?? {}).filter(([name, value]) => running.variables?.[name] !== value),
  );
  return { ...content, ...{ job: undefined }, variables, config: difference(running.config, content.config) };
}

/** What the job is after that request. */
export function nextVersion(content: Content, running: Version, library: Schemas["Jar"][]): Version {
  const named = (reference: string) =>
    library
      .filter(({ name, version }) => reference === name || reference === `${name}@${version}`)
      .sort((a, b) => b.version - a.version)
      .slice(0, 1);

  const {
    sql,
    cluster = running.cluster,
    parallelism = running.parallelism,
    recovery = running.recovery,
    jars,
  } = content;
  const jarsChanged = jars && String(jars) !== String(running.jars ?? []);
  const attached = jarsChanged ? jars.flatMap(named) : running.attached;

  return {
    ...running,
    sql,
    cluster,
    parallelism,
    recovery,
    attached,
    config: configOf(content),
    variables: { ...running.variables, ...content.variables },
  };
}
