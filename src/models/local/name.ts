/** What follows `local/`, which is empty for `local` itself; `undefined` for a model of a provider. */
export function localNameIn(id: string): string | undefined {
  return /^local(\/|$)/.test(id) ? id.slice('local/'.length) : undefined;
}
