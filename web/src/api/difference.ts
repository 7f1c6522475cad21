type Pairs = Record<string, string>;

/** What a change must send to turn one set of settings into another. An empty value unsets its key. */
export function difference(before: Pairs = {}, after: Pairs = {}): Pairs {
  return Object.fromEntries(
    Object.keys({ ...before, ...after })
      .filter((key) => before[key] !== after[key])
      .map((key) => [key, after[key] ?? ""]),
  );
}
