const SECRET_NAME = /key|token|secret|passw|pwd|auth|credential|cookie|signature|session|(^|[_-])(pat|pass|sig|dsn)$/i;
const URL_PASSWORD = /\b[a-z][a-z0-9+.-]{0,20}:\/\/[^\s/:@]*:([^\s/@]+)@/gi;
// Hiding a shorter value would garble ordinary words and numbers.
const SHORTEST_SECRET = 6;

export const HIDDEN = '[hidden]';

/** Whether a variable, flag, header or field of this name usually holds a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** The values that must never be shown, and the means to hide them in any text. */
export class Secrets {
  #values: string[] = [];

  add(value: string): void {
    const spellings = [
      value,
      JSON.stringify(value).slice(1, -1),
      new URLSearchParams({ v: value }).toString().slice(2),
    ];
    // "Bearer abc" is often echoed as "abc".
    const credential = /^(?:bearer|basic|token|dpop) +(.+)$/i.exec(value)?.[1];
    if (credential) this.add(credential);
    if (value.length < SHORTEST_SECRET) return;
    this.#values = [...new Set([...this.#values, ...spellings])].sort((a, b) => b.length - a.length);
  }

  /** Adds the value if its name marks it as a secret, and any password of a URL inside it. */
  addNamed(name: string, value: string): void {
    if (isSecretName(name)) this.add(value);
    for (const [, password = ''] of value.matchAll(URL_PASSWORD)) this.add(password);
  }

  hide(text: string): string {
    return this.#values.reduce((shown, secret) => shown.replaceAll(secret, HIDDEN), text);
  }
}
