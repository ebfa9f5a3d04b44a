import type { LocalServer, RemoteServer } from '../client/index.js';
import type { Reader } from './values.js';
import * as read from './values.js';

/** An entry as its fields give it, before it is known to be local or remote. */
export type Draft = Partial<LocalServer & Omit<RemoteServer, 'transport'>> & {
  transport?: 'stdio' | 'http' | 'sse' | 'remote';
  httpUrl?: string;
  envFile?: string;
  /** Arguments that were written as part of `command`. */
  leadingArgs?: string[];
};

type Field = Reader<Draft>;

const to =
  <K extends keyof Draft>(name: K, reader: Reader<Draft[K]>): Field =>
  (setting, reading) => ({ [name]: reader(setting, reading) });

/** For a field that has had its effect before the others are read. */
const checked =
  (reader: Reader<unknown>): Field =>
  (setting, reading) => {
    reader(setting, reading);
    return {};
  };

const command: Field = (setting, reading) => {
  if (!Array.isArray(setting.value)) return { command: read.withHome(read.filledText(setting, reading)) };
  const [program, ...leadingArgs] = read.list(setting, reading);
  return program ? { command: read.withHome(program), leadingArgs } : reading.fail('is empty.', setting);
};

const transport = to(
  'transport',
  read.oneOf<Draft['transport']>({
    stdio: 'stdio',
    http: 'http',
    'streamable-http': 'http',
    sse: 'sse',
    local: 'stdio',
    remote: 'remote',
  }),
);

const approvals: Field = (setting, reading) => {
  if (typeof setting.value !== 'boolean') return { autoApprove: read.list(setting, reading) };
  return setting.value ? { autoApprove: ['*'] } : {};
};

/** Every spelling of every field, ours and other products'. */
export const FIELDS: ReadonlyMap<string, Field> = new Map(
  Object.entries<Field>({
    command,
    args: to('args', read.list),
    env: to('env', read.variables),
    environment: to('env', read.variables),
    envFile: to('envFile', read.path),
    passEnv: to('passEnv', read.list),
    cwd: to('cwd', read.path),

    url: to('url', read.url),
    serverUrl: to('url', read.url),
    httpUrl: to('httpUrl', read.url),
    headers: to('headers', read.headers),
    caFile: to('caFile', read.path),

    type: transport,
    transport,
    transportType: transport,
    protocol: to('protocol', read.oneOf({ auto: 'auto', legacy: 'legacy', '2026-07-28': '2026-07-28' } as const)),

    disabled: checked(read.flag),
    enabled: checked(read.flag),
    required: to('required', read.flag),

    includeTools: to('includeTools', read.list),
    excludeTools: to('excludeTools', read.list),
    disabledTools: to('excludeTools', read.list),
    autoApprove: approvals,
    alwaysAllow: approvals,
    trust: (setting, reading) => (read.flag(setting, reading) ? { autoApprove: ['*'] } : {}),
    trustAnnotations: to('trustAnnotations', read.flag),
    secrets: to('secrets', read.list),

    timeout: to('timeoutMs', read.timeout),
    timeoutMs: to('timeoutMs', read.positive),
    totalTimeoutMs: to('totalTimeoutMs', read.positive),
    startupTimeoutMs: to('startupTimeoutMs', read.positive),
    connectionTimeout: to('startupTimeoutMs', read.positive),
    maxMessageBytes: to('maxMessageBytes', read.positive),
    maxTools: to('maxTools', read.positive),
    maxSchemaDepth: to('maxSchemaDepth', read.positive),
  }),
);

/** Fields that describe a server, or steer another product's interface. Leaving them out changes nothing. */
export const DESCRIPTIVE =
  /^(name|id|title|description|comment|note|version|icon|tags|source|gallery|dev|watchPaths|[_$/].*)$/;
