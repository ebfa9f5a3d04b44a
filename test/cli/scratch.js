import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { runCli } from '../support/cli.js';

export const FIXTURE = fileURLToPath(new URL('fixture-server.js', import.meta.url));

/** A folder for one test, with the means to run the CLI in it and to see which fixture servers started and still run. */
export function scratch() {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'toolbay cli-')));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const pidFile = join(cwd, 'pids');
  const write = (name, content) => {
    writeFileSync(join(cwd, name), content);
    return name;
  };
  const started = () => (existsSync(pidFile) ? readFileSync(pidFile, 'utf8').trim().split('\n').map(Number) : []);
  const server = ['--server', `"${FIXTURE}" "${pidFile}"`];
  return {
    cwd,
    write,
    server,
    started,
    running: () => started().filter(isRunning),
    entry: { command: process.execPath, args: [FIXTURE, pidFile] },
    config: (mcpServers) => ['--config', write('servers.json', JSON.stringify({ mcpServers }, null, 2))],
    run: (args, options) => runCli(args, { cwd, ...options }),
    runOnFixture: (args, options) => runCli([...server, ...args], { cwd, env: { TMPDIR: cwd }, ...options }),
  };
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
