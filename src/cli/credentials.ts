// Keeps keys and tokens out of JSON output and saved files, also where a tool's result repeats one.
import type { ConfigEntry } from '../config/index.js';
import { isSecretName, Secrets } from '../secrets.js';

// A setting such as AUTH_MODE=default has a secret's name, and hiding its value would spoil results.
const LIKE_A_CREDENTIAL = /^(?![/~.]|\w+:\/\/)(?=.*\d|.{20}).{8,}$/s;

const known = new Secrets();
let hasAny = false;

export function noteCredentials(entries: ConfigEntry[]): void {
  const values = Object.entries(process.env).flatMap(([name, value]) => (name.endsWith('_API_KEY') ? value : []));
  for (const entry of entries) {
    const named = Object.entries(('command' in entry ? entry.env : entry.headers) ?? {});
    values.push(
      ...(entry.secrets ?? []),
      ...named.flatMap(([name, value]) => (isSecretName(name) ? (value ?? []) : [])),
    );
  }
  for (const value of values) {
    if (!value || !LIKE_A_CREDENTIAL.test(value)) continue;
    known.add(value);
    hasAny = true;
  }
}

/** A replacer for `JSON.stringify`. */
export function hideCredentials(_key: string, value: unknown): unknown {
  return hasAny && typeof value === 'string' ? known.hide(value) : value;
}
