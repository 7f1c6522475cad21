export function variableNames(sql: string): string[] {
  return [...new Set(Array.from(sql.matchAll(/\$\{([^\s{}]+)\}/g), (match) => match[1]!))];
}

interface Props {
  names: string[];
  values: Record<string, string>;
  onChange: (values: Record<string, string>) => void;
}

export function Variables({ names, values, onChange }: Props) {
  return names.length > 0 && (
    <div className="bar" role="group" aria-label="Variables">
      {names.map((name) => (
        <label key={name}>
          <code>{name}</code> <input value={Object.hasOwn(values, name) ? values[name] : ""} onChange={(event) => onChange({ ...values, [name]: event.target.value })} />
        </label>
      ))}
    </div>
  );
}
