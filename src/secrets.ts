const SECRET_NAME =
  /key(?!space|word|board)|token(?!i[sz])|secret|passw|pwd|auth(?!or(?!i[sz]))|credential|cookie|signature|session|(^|[_-])(pat|pass|sig|dsn)$/i;
/** Such as AUTH_USERNAME or JIRA_PROJECT_KEY, whose values belong in results. */
const NAMES_A_SETTING =
  /[_-](name|mode|type|method|user(name)?|email|region|host|domain|dir|path|file|client[_-]id|(project|space)[_-]key)$/i;
// Hiding a shorter value would garble ordinary words and numbers.
const SHORTEST_SECRET = 6;
const REMEMBERED_TOKENS = 256;

export const HIDDEN = '[hidden]';

/** Whether a variable, flag, header or field of this name usually holds a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !NAMES_A_SETTING.test(name);
}

/** The values that must never be shown, and the means to hide them in any text. */
export class Secrets {
  readonly #lasting = new Set<string>();
  readonly #tokens = new Set<string>();
  /** Longest first. Made when it is next needed. */
  #spellings?: string[];

  constructor(values: Iterable<string> = []) {
    for (const value of values) this.add(value);
  }

  add(value: string): void {
    this.#lasting.add(value);
    this.#spellings = undefined;
  }

  /** For a value that is replaced now and then. A service may have one for each request, so only the latest are kept. */
  addToken(value: string): void {
    this.#tokens.delete(value);
    this.#tokens.add(value);
    if (this.#tokens.size > REMEMBERED_TOKENS) this.#tokens.delete(this.#tokens.values().next().value ?? '');
    this.#spellings = undefined;
  }

  hide(text: string): string {
    this.#spellings ??= [...new Set([...this.#lasting, ...this.#tokens].flatMap(formsOf))].sort(
      (a, b) => b.length - a.length,
    );
    const spellings = this.#spellings;
    const shown = spellings.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
    return shown.includes('…') ? spellings.reduce(withoutCutOff, shown) : shown;
  }
}

function formsOf(value: string): string[] {
  if (value.length < SHORTEST_SECRET) return [];
  // "Bearer abc" is often echoed as "abc".
  const credential = /^(?:bearer|basic|token|dpop) +(.+)$/i.exec(value)?.[1];
  const escaped = [JSON.stringify(value).slice(1, -1), new URLSearchParams({ v: value }).toString().slice(2)];
  return [value, ...escaped, ...formsOf(credential ?? '')];
}

/** An excerpt may end in the middle of a secret. */
function withoutCutOff(text: string, secret: string): string {
  const head = secret.slice(0, SHORTEST_SECRET);
  return text.split(head).reduce((shown, rest) => {
    const cut = rest.slice(0, secret.length).indexOf('…');
    return cut >= 0 && secret.startsWith(head + rest.slice(0, cut))
      ? shown + HIDDEN + rest.slice(cut)
      : shown + head + rest;
  });
}
