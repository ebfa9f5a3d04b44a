import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ToolbayError } from '../errors.js';
import { isLoopback } from './guarded-fetch.js';

export function webPage(url: URL | undefined): URL {
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url))) return url;
  throw new ToolbayError('AUTH_REQUIRED', `The login page is a "${url?.protocol}" address, and only https: is opened.`);
}

/** Opens a login page in the user's browser. Fits `onLogin`. */
export async function openBrowser({ url }: { url: URL }): Promise<void> {
  const page = webPage(url).href;
  const byPlatform: Partial<Record<string, string[]>> = {
    darwin: ['open'],
    win32: ['rundll32', 'url.dll,FileProtocolHandler'],
  };
  const [program = '', ...args] = process.env.BROWSER
    ? [process.env.BROWSER]
    : (byPlatform[process.platform] ?? ['xdg-open']);
  const browser = spawn(program, [...args, page], { stdio: 'ignore', detached: true });
  browser.unref();
  await once(browser, 'spawn');
}
