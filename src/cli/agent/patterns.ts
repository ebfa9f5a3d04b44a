/** Whether a name fits one of the patterns, in which `*` stands for any text. */
export function matchesAny(patterns: readonly string[], name: string): boolean {
  const literal = (part: string): string => part.replace(/\W/g, '\\$&');
  return patterns.some((pattern) => new RegExp(`^${pattern.split('*').map(literal).join('.*')}$`).test(name));
}
