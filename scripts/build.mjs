// The CLI ships as a bundle of everything, which starts far sooner. The library leaves its dependencies outside, but
// takes in the CommonJS packages that it uses: they would break an application's own bundle of modules.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { writeLicenses } from './bundled-licenses.mjs';

const { dependencies, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const common = {
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  metafile: true,
  logLevel: 'warning',
  // CommonJS packages require only built-in modules here. One names its temporary files after __filename.
  banner: { js: 'const require = (name) => process.getBuiltinModule(name);' },
  define: { __filename: '"toolbay"' },
};

rmSync('dist', { recursive: true, force: true });
execFileSync(
  process.execPath,
  ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json', '--emitDeclarationOnly'],
  {
    stdio: ['ignore', 2, 2],
  },
);
const builds = await Promise.all([
  build({
    ...common,
    entryPoints: Object.values(exports).flatMap(
      (entry) => entry.default?.replace('./dist', 'src').replace('.js', '.ts') ?? [],
    ),
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    external: Object.keys(dependencies),
  }),
  build({ ...common, entryPoints: { toolbay: 'src/cli/main.ts' }, outdir: 'dist/bin', minify: true }),
]);
writeLicenses(
  builds.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
  'dist/LICENSES.txt',
);
