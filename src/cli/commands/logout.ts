import { logout } from '../../oauth/index.js';
import type { Flags } from '../flags.js';
import { printNote } from '../output.js';
import { remoteEntry } from '../remote-entry.js';

export async function run([word = '']: string[], flags: Flags): Promise<void> {
  const { wasLoggedIn, revoked } = await logout(...(await remoteEntry(word, flags)));
  if (!wasLoggedIn) printNote('You were not logged in.');
  else
    printNote(
      `You are logged out.${revoked ? '' : ' The tokens are deleted here, but their issuer did not confirm revoking them.'}`,
    );
}
