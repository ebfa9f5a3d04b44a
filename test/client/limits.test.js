import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { say, tool } from '../support/scripted-server.js';
import { scripted } from './setup.js';

test.each(['stdio', 'http', 'sse'])(
  'over %s, the default limits hold under a memory cap, and the server stays usable',
  async (transport) => {
    const server = await scripted(transport, { on: { write: () => say('x'.repeat(200 << 20)) }, record: false });
    const crowded = await scripted(transport, {
      tools: Array.from({ length: 100_001 }, (_, index) => tool(`t${index}`)),
    });
    const program = `import { createClient } from 'toolbay';
    const client = createClient(${JSON.stringify({ mcpServers: { a: server.entry, crowded: crowded.entry } })}, { onEvent() {} });
    for (const name of ['a.write', 'crowded.t1', 'a.echo']) console.log((await client.safeCallTool(name, { text: 'a' })).error?.code ?? 'fine');
    await client.close();`;
    const { stdout } = await promisify(execFile)(process.execPath, [
      '--max-old-space-size=150',
      '--input-type=module',
      '-e',
      program,
    ]);
    expect(stdout).toBe('TOO_LARGE\nTOO_LARGE\nfine\n');
  },
);
