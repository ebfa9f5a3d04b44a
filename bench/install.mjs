import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { installPackage } from '../scripts/toolchain.mjs';

/** Each package's exact version, by name. */
export const pinned = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8')).dependencies;

export function installPeers() {
  installPackage(fileURLToPath(new URL('.', import.meta.url)));
}
