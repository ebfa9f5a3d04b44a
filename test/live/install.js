import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, provideUv, run } from '../../scripts/toolchain.mjs';

export function setup() {
  process.env.LIVE_HOME = join(CACHE, 'live-home');
  if (process.env.LIVE_GGUF) return;
  process.env.LIVE_GGUF = join(CACHE, 'smollm2.gguf');
  // This model never calls a tool of its own accord, so its first reply is held to a call.
  process.env.LIVE_FORCE_CALL = '1';
  if (existsSync(process.env.LIVE_GGUF)) return;
  mkdirSync(CACHE, { recursive: true });
  provideUv();
  run('uv', ['run', '-q', 'test/live/to_gguf.py', process.env.LIVE_GGUF]);
}
