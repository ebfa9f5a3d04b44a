import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import { isSecretName } from '../secrets.js';

export type Environment = Readonly<Record<string, string | undefined>>;

const NAME = String.raw`[A-Za-z_]\w*`;
const dollar = String.raw`(?<escape>\$)?\$\{(?:(?<source>env|input|file):(?!-))?(?<name>[A-Za-z_/~][\w./~-]*)(?::-(?<fallback>[^{}]*))?\}`;

/** `${X}`, `${X:-default}`, `${env:X}` and the editors' own, such as `${workspaceFolder}`. */
export const DOLLAR = new RegExp(dollar, 'g');
/** Also `$X`, which elsewhere may be part of a password. */
export const BARE = new RegExp(String.raw`${dollar}|\$(?<bare>${NAME})`, 'g');
/** `{env:X}`. */
export const BRACED = /\{(?<source>env|file):(?<name>[^{}]+)\}/g;

export interface Scope {
  syntax: RegExp | null;
  env: Environment;
  /** The folder that `${workspaceFolder}` stands for. */
  root: string;
  /** Variables that the server is given, and so can expand by itself. */
  deferred: ReadonlySet<string>;
  /** Collects the values that must not be shown. */
  secrets: Set<string>;
}

const BUILT_IN = new Map<string, (root: string) => string>([
  ['workspaceFolder', (root) => root],
  ['workspaceFolderBasename', (root) => basename(root)],
  ['userHome', homedir],
  ['pathSeparator', () => sep],
  ['/', () => sep],
]);

/** Replaces each variable once; a value is never expanded again. */
export function expand(text: string, scope: Scope, fail: (why: string) => never, isArgument: boolean): string {
  if (!scope.syntax) return text;
  return text.replace(scope.syntax, (written, ...rest) => {
    const groups: Record<string, string | undefined> = rest.at(-1);
    const { source, fallback, bare, name = bare ?? '' } = groups;
    if (groups.escape) return written.slice(1);
    if (source && source !== 'env') {
      return fail(`uses ${written}, which only its own product can fill in. Use an environment variable there.`);
    }
    const builtIn = source || bare ? undefined : BUILT_IN.get(name);
    if (builtIn) return builtIn(scope.root);

    const value = Object.hasOwn(scope.env, name) ? scope.env[name] : undefined;
    if (!value && fallback !== undefined) return fallback;
    if (value === undefined) {
      // Proxies such as mcp-remote take "Authorization:${TOKEN}" as an argument, and fill it in from their own env.
      if (isArgument && scope.deferred.has(name)) return written;
      return fail(`uses the variable ${name}, which is not set. Set it in the environment.`);
    }
    if (value && isSecretName(name) && !/^(OLD)?PWD$/.test(name)) scope.secrets.add(value);
    return value;
  });
}
