// Keeps keys and tokens out of messages, JSON output and saved files, also where a tool's result repeats one.
import type { ConfigEntry } from '../config/index.js';
import { secretsIn } from '../entry-secrets.js';
import { Secrets } from '../secrets.js';

// A setting such as AUTH_MODE=default has a secret's name, and hiding its value would spoil results.
const LIKE_A_CREDENTIAL = /^(?![/~.]|\w+:\/\/)(?=.*\d|.{20}).{8,}$/s;

export const credentials = new Secrets();

export function noteCredentials(entries: ConfigEntry[]): void {
  const modelKeys = Object.entries(process.env).flatMap(([name, value = '']) =>
    name.endsWith('_API_KEY') ? value : [],
  );
  for (const value of [...modelKeys, ...entries.flatMap(secretsIn)])
    if (LIKE_A_CREDENTIAL.test(value)) credentials.add(value);
}

/** A replacer for `JSON.stringify`. */
export function hideCredentials(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? credentials.hide(value) : value;
}
