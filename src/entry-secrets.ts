import { isSecretName } from './secrets.js';

const URL_PASSWORD = /\b[a-z][a-z0-9+.-]{0,20}:\/\/[^\s/:@]*:([^\s/@]+)@/gi;

/** The fields of an entry that can hold a secret. */
interface Holder {
  secrets?: readonly string[];
  env?: Readonly<Record<string, unknown>>;
  passEnv?: readonly string[];
  args?: readonly string[];
  url?: string | URL;
  headers?: Readonly<Record<string, unknown>>;
}

/** The values that an entry lists as secrets, those whose names look secret, and the passwords of its URLs. */
export function secretsIn({ secrets, env, passEnv, args, url, headers }: Holder): string[] {
  const named: [name: string, value: unknown][] = [
    ...Object.entries(env ?? {}),
    ...Object.entries(headers ?? {}),
    ...(passEnv ?? []).map((name): [string, unknown] => [name, process.env[name]]),
    ...(args ?? []).flatMap((arg, index, all) => namesOfArgument(arg, all[index - 1] ?? '')),
    ['', url],
  ];
  return [...(secrets ?? []), ...named.flatMap(([name, value]) => secretsInValue(name, String(value ?? '').trim()))];
}

function namesOfArgument(arg: string, before: string): [string, string][] {
  const flag = /^--?[\w-]+$/.test(before) && !arg.startsWith('-') ? before : '';
  // Such as --token=abc, KEY=abc or "Authorization: Bearer abc".
  const [, name = '', value = ''] = /^([\w-]+)(?:=|: *)(.+)$/s.exec(arg) ?? [];
  return [
    [flag, arg],
    [name, value],
  ];
}

function secretsInValue(name: string, value: string): string[] {
  const passwords = Array.from(value.matchAll(URL_PASSWORD), ([, password = '']) => password);
  const query = /^https?:/.test(value) && URL.canParse(value) ? [...new URL(value).searchParams] : [];
  return [
    ...(isSecretName(name) ? [value] : []),
    ...passwords,
    ...query.flatMap(([key, member]) => (isSecretName(key) ? member : [])),
  ];
}
