// Installs what is missing, and builds what has changed. Output goes to stderr, so `npm start` can sit in a pipeline.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const isInstalled = (name) => existsSync(`node_modules/${name}/package.json`);
if (!Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  // A global install from git passes its own flags down; the build tools belong in this folder all the same.
  execSync('npm ci --global=false --location=project --include=dev --ignore-scripts', { stdio: ['ignore', 2, 2] });
}

// The licence list is written last, so it dates a complete build.
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = ['src', 'scripts'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
);
const builtAt = changedAt('dist/LICENSES.txt');
if (['package.json', 'package-lock.json', ...sources].some((path) => changedAt(path) >= builtAt))
  await import('./build.mjs');
