import { join } from 'node:path';
import { CACHE, installPackage, provideUv, run } from '../../scripts/toolchain.mjs';
import { PYTHON_SERVERS } from './packages.js';

/** Downloads happen here, so that no test waits for one. */
export function setup() {
  installPackage('test/interop');
  provideUv();
  process.env.npm_config_cache = join(CACHE, 'npm');
  for (const script of ['fast.py', 'old.py', 'session.py'])
    run('uv', ['sync', '-q', '--script', `test/interop/servers/${script}`]);
  for (const args of Object.values(PYTHON_SERVERS))
    run('uvx', ['-q', ...args, '--help'], { stdio: ['ignore', 'ignore', 2] });
  run('go', ['build', '-o', join(CACHE, 'adder'), '.'], { cwd: 'test/interop/servers/go' });
}
