// The library ships as plain modules on its dependencies. The CLI ships as a split bundle, which starts far sooner.
import { execFileSync } from 'node:child_process';
import { build } from 'esbuild';
import { writeLicenses } from './bundled-licenses.mjs';

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], {
  stdio: ['ignore', 2, 2],
});

const { metafile } = await build({
  entryPoints: { toolbay: 'src/cli/main.ts' },
  outdir: 'dist/bin',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  metafile: true,
  logLevel: 'warning',
  // Bundled CommonJS packages still require Node's built-in modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
});
writeLicenses(metafile, 'dist/bin/LICENSES.txt');
