import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect, demoArgs, overStdio } from './connect.js';

let child;
let url;
beforeAll(async () => {
  child = spawn(process.execPath, [...demoArgs, '--http', '0', '--path', 'my-custom-path']);
  const [line] = await once(createInterface(child.stdout), 'line');
  url = new URL(line);
});
afterAll(() => child.kill());

async function statusOf(target, headers) {
  const [response] = await once(request(target, { method: 'POST', headers }).end(), 'response');
  return response.resume().statusCode;
}

test.each([
  ['stdio', '2025-11-25', 'legacy', 'bolts'],
  ['stdio', '2026-07-28', 'auto', 'bolts'],
  ['HTTP', '2025-11-25', 'legacy', 'bolts'],
  ['HTTP', '2026-07-28', 'auto', 'winter'],
])(
  'over %s in revision %s, an edit shows in the tool, the resource and the prompt',
  async (via, revision, mode, word) => {
    const { client, call } = await connect(via === 'HTTP' ? new StreamableHTTPClientTransport(url) : overStdio(), mode);
    try {
      expect(client.getNegotiatedProtocolVersion()).toBe(revision);
      const edit = word.toUpperCase();
      await call('edit_document', { doc_id: 'report.pdf', old_str: word, new_str: edit });
      const { text } = await call('read_doc_contents', { doc_id: 'report.pdf' });
      expect(text).toContain(edit);
      expect((await client.readResource({ uri: 'docs://documents/report.pdf' })).contents[0].text).toBe(text);
      const prompt = await client.getPrompt({ name: 'summarize_document', arguments: { doc_id: 'report.pdf' } });
      expect(prompt.messages[0].content.resource.text).toBe(text);
    } finally {
      await client.close();
    }
  },
);

test('HTTP is served on loopback, at the chosen path alone', async () => {
  expect(url).toMatchObject({ hostname: '127.0.0.1', pathname: '/my-custom-path' });
  expect(await statusOf(new URL('/mcp', url))).toBe(404);
});

test('a request with a foreign Host or Origin header is refused', async () => {
  expect(await statusOf(url, { host: 'site.example' })).toBe(403);
  expect(await statusOf(url, { origin: 'https://site.example' })).toBe(403);
  expect(await statusOf(url, { origin: 'http://localhost:3000' })).not.toBe(403);
});

test('a port in use gives one message that says what to do', () => {
  const { status, stderr } = spawnSync(process.execPath, [...demoArgs, '--http', url.port], { encoding: 'utf8' });
  expect(stderr).toMatch(/cannot listen on port \d+.*Choose another port/);
  expect(status).toBe(2);
});

test('the stdio server exits when its input ends', () => {
  const { status, stdout } = spawnSync(process.execPath, demoArgs, { input: '', encoding: 'utf8', timeout: 30_000 });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
