import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

function readManifest(folder) {
  const file = new URL(`${folder}/package.json`, import.meta.url);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

/** Each package's exact version, by name. */
export const pinned = readManifest('.').dependencies;

/** Checks versions, not presence: a missing peer could otherwise resolve to the root package's copy. */
export function installPeers() {
  if (Object.entries(pinned).every(([name, version]) => readManifest(`node_modules/${name}`)?.version === version))
    return;
  execSync('npm ci --ignore-scripts', { cwd: new URL('.', import.meta.url), stdio: ['ignore', 2, 2] });
}
