export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The parsed value, or `undefined` where the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether a number, as written, would reach a server as another: a long id, say. Fractions are never exact. */
export function isRounded(number: string): boolean {
  const value = Number(number);
  const digits = /^[+-]?0*(\d+)$/.exec(number)?.[1];
  return !Number.isFinite(value) || (digits !== undefined && digits !== String(Math.abs(value)));
}

/** The first such number in a JSON text. */
export function roundedNumberIn(json: string): string | undefined {
  if (!/\d{16}|e\+?\d{3}/i.test(json)) return undefined;
  const outsideStrings = json.replace(/\\./g, '').replace(/"[^"]*"/g, '');
  return outsideStrings.match(/-?\d[\d.e+-]*/gi)?.find(isRounded);
}
