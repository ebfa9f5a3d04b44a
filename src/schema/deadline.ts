import { type Context, createContext, Script } from 'node:vm';

let sandbox: { context: Context; script: Script } | undefined;

/** Runs synchronous work and throws once it has taken too long. Only `vm` can interrupt a regular expression. */
export function withinTime<T>(timeoutMs: number, work: () => T): T {
  sandbox ??= { context: createContext({ work: undefined }), script: new Script('work()') };
  sandbox.context.work = work;
  try {
    return sandbox.script.runInContext(sandbox.context, { timeout: timeoutMs });
  } finally {
    sandbox.context.work = undefined;
  }
}
