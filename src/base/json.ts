/** Reads values from JSON of another program, whose shape may change. A value of another type counts as absent. */

export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function getValue(root: unknown, ...path: string[]): unknown {
  let value = root;
  for (const key of path)
    value = typeof value === 'object' ? (value as Record<string, unknown> | null)?.[key] : undefined;
  return value ?? undefined;
}

export function getString(root: unknown, ...path: string[]): string | undefined {
  const value = getValue(root, ...path);
  return typeof value === 'string' ? value : undefined;
}

export function getNumber(root: unknown, ...path: string[]): number | undefined {
  const value = getValue(root, ...path);
  return typeof value === 'number' ? value : undefined;
}

export function getArray(root: unknown, ...path: string[]): unknown[] {
  const value = getValue(root, ...path);
  return Array.isArray(value) ? value : [];
}

export const withoutUndefined = <Value extends object>(value: Value): Value =>
  Object.fromEntries(Object.entries(value).filter(([, member]) => member !== undefined)) as Value;
