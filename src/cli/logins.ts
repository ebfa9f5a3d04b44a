import type { ConfigEntry } from '../config/index.js';
import type { Auth, ServerEntry } from '../index.js';
import type { LoginRequest, OAuthOptions } from '../oauth/index.js';
import { credentials } from './credentials.js';
import { printNote } from './output.js';
import type { Person } from './person.js';

/** Gives a remote entry its login, unless it brings credentials of its own. @param loginAdvice What to run if one is needed. */
export async function withLogin(
  entry: ConfigEntry,
  loginAdvice: string,
  onLogin?: OAuthOptions['onLogin'],
): Promise<ServerEntry> {
  if (!('url' in entry) || entry.oauth === false) return entry;
  const hasOwn =
    Object.keys(entry.headers ?? {}).some((name) => /^authorization$/i.test(name)) ||
    /^[^/]*\/\/[^/]*@/.test(String(entry.url));
  if (hasOwn) return entry;
  const { oauth } = await import('../oauth/index.js');
  const auth = oauth({ ...entry.oauth, loginAdvice, onLogin });
  const noting: Auth = (context) =>
    auth({
      ...context,
      hide(secret) {
        context.hide(secret);
        credentials.addToken(secret);
      },
    });
  return { ...entry, auth: noting };
}

/** Opens the page, and meanwhile takes the redirect's address from a person whose browser is on another computer. */
export async function guideLogin(
  { url, signal }: LoginRequest,
  person: Person,
  useBrowser = true,
): Promise<string | undefined> {
  printNote(`Log in on this page:\n\n${url.href}\n`);
  // Without a browser, the address above is all that is needed.
  if (useBrowser) await (await import('../oauth/index.js')).openBrowser({ url }).catch(() => {});
  for (;;) {
    const pasted = await person.answer(
      'If the browser is on another computer, paste the address that it ends on: ',
      signal,
    );
    if (pasted?.trim() !== '') return pasted;
  }
}
