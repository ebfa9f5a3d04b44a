import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { isRunning } from '../client/setup.js';
import { runCli } from '../support/cli.js';
import { startModelServer } from '../support/model-server.js';

export const FIXTURE = fileURLToPath(new URL('fixture-server.js', import.meta.url));

/** A folder for one test, with the means to run the CLI in it and to see which fixture servers started and still run. */
export function scratch() {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'toolbay cli-')));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true, maxRetries: 5 }));
  const home = { HOME: join(cwd, 'home'), TOOLBAY_HOME: join(cwd, 'home', 'toolbay') };
  const pidFile = join(cwd, 'pids');
  const write = (name, content) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(
      join(cwd, name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
    return name;
  };
  const started = () => (existsSync(pidFile) ? readFileSync(pidFile, 'utf8').trim().split('\n').map(Number) : []);
  const server = ['--server', `"${FIXTURE}" "${pidFile}"`];
  return {
    cwd,
    home,
    read: (name) => readFileSync(join(cwd, name), 'utf8'),
    write,
    server,
    started,
    running: () => started().filter(isRunning),
    entry: { command: process.execPath, args: [FIXTURE, pidFile] },
    config: (mcpServers) => ['--config', write('servers.json', JSON.stringify({ mcpServers }, null, 2))],
    run: (args, options) => runCli(args, { cwd, ...options, env: { ...home, ...options?.env } }),
    runOnFixture: (args, options) => runCli([...server, ...args], { cwd, env: { TMPDIR: cwd }, ...options }),
  };
}

export async function modelWith(script) {
  const model = await startModelServer(script);
  onTestFinished(model.close);
  return model;
}
