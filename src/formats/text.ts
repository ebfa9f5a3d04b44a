/** Replaces half characters, as left by a server that cuts a string short. Providers refuse them as broken JSON. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, '\uFFFD');
}
