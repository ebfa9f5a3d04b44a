// One contract, for every transport and both eras, and for the built-in HTTP path as well as the standard fetch.
import { getEventListeners } from 'node:events';
import { createClient } from 'toolbay';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { startSdkServer } from './sdk-server.js';
import { failureOf } from './setup.js';

const wires = [
  { transport: 'stdio', protocol: '2025-11-25' },
  { transport: 'stdio', protocol: '2026-07-28' },
  ...['lean', 'fetch'].flatMap((path) => [
    { transport: 'http', protocol: '2025-11-25', path },
    { transport: 'http', protocol: '2026-07-28', path },
    { transport: 'sse', protocol: '2025-11-25', path },
  ]),
];

describe.each(wires)('$transport, $protocol, $path', ({ transport, protocol, path }) => {
  const events = [];
  const logs = [];
  let server;
  let client;
  beforeAll(async () => {
    server = await startSdkServer(transport, protocol === '2026-07-28');
    client = createClient(
      { ...server.entry, ...(path === 'fetch' && { fetch }) },
      {
        onEvent: (event) => events.push(event),
        onLog: (message) => logs.push(message),
        onElicit: async ({ mode, url }) => {
          await new Promise((resolve) => setTimeout(resolve, mode === 'url' ? 700 : 0));
          return mode === 'url'
            ? { action: url.endsWith('/pay') ? 'accept' : 'decline' }
            : { action: 'accept', content: { name: 'Ada' } };
        },
        onSample: () => ({ role: 'assistant', model: 'm', content: { type: 'text', text: 'sampled' } }),
        onListRoots: () => [{ uri: 'file:///project' }],
      },
    );
  });
  afterAll(async () => {
    await client.close();
    server.close();
  });
  const textOf = async (name, args, options) => (await client.callTool(name, args, options)).text;

  test('connects on first use, and says how', async () => {
    expect(client.servers()).toMatchObject([{ state: 'idle' }]);
    expect(await client.listTools()).toContainEqual(expect.objectContaining({ name: 'echo', originalName: 'echo' }));
    const [status] = client.servers();
    expect(status).toMatchObject({ state: 'ready', transport, info: { name: 'full' }, instructions: 'Be brief.' });
    // A start of over a second can cost a server of both eras the newer one.
    if (transport !== 'stdio') expect(status.protocol).toBe(protocol);
  });

  test('concurrent calls each get their own answer, in any script', async () => {
    const texts = Array.from({ length: 60 }, (_, index) => `${index} 你好 שלום İı 🙂\n\u2028"`.repeat(index * 20 + 1));
    expect(await Promise.all(texts.map((text) => textOf('echo', { text })))).toEqual(texts);
  });

  test("a tool's failure is a value, and bad arguments name the field", async () => {
    expect(await client.callTool('fail')).toMatchObject({ isError: true, text: 'the disk is full' });
    expect(await client.safeCallTool('fail')).toMatchObject({
      success: false,
      error: { code: 'TOOL_ERROR', result: { isError: true } },
    });
    expect(await failureOf(client.callTool('echo', { text: 5 }))).toMatchObject({
      code: 'INVALID_ARGUMENTS',
      message: expect.stringContaining('text'),
    });
  });

  test('structured output arrives, also as text', async () => {
    expect(await client.callTool('weather')).toMatchObject({
      structuredContent: { degrees: 21 },
      text: '{"degrees":21}',
    });
  });

  test('progress arrives while the call runs', async () => {
    const onProgress = vi.fn(() => client.callTool('release'));
    expect(await textOf('slow', {}, { onProgress })).toBe('finished');
    expect(onProgress.mock.calls).toEqual([[{ progress: 1, total: 2, message: 'half' }]]);
  });

  test('an abort rejects with its reason, and stops the server', async () => {
    const [controller, reason, before] = [
      new AbortController(),
      new Error('enough'),
      Number(await textOf('cancelled')),
    ];
    const { signal } = controller;
    expect(await failureOf(client.callTool('slow', {}, { signal, onProgress: () => controller.abort(reason) }))).toBe(
      reason,
    );
    await expect.poll(() => textOf('cancelled')).toBe(String(before + 1));
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  test('silence ends in a timeout that names the setting', async () => {
    const error = await failureOf(client.callTool('slow', {}, { timeoutMs: 100 }));
    expect(error).toMatchObject({ code: 'TIMEOUT', message: expect.stringContaining('timeoutMs') });
  });

  test('a call has headers of its own, but no identity of its own', async () => {
    expect(await textOf('header', {}, { headers: { 'X-Trace': 'abc' } })).toBe(transport === 'stdio' ? 'none' : 'abc');
    expect(await textOf('header')).toBe('none');
    expect((await failureOf(client.callTool('header', {}, { headers: { Authorization: 'x' } }))).code).toBe('CONFIG');
  });

  test("the server's questions reach the handlers, and the clock stops for a person", async () => {
    const ask = async (kind, options) => JSON.parse(await textOf('ask', { kind }, options));
    const onProgress = vi.fn();
    expect(await ask('form', { onProgress })).toEqual({ action: 'accept', content: { name: 'Ada', age: 30 } });
    expect(await ask('url', { timeoutMs: 600 })).toEqual({ action: 'accept' });
    expect(await ask('sample')).toMatchObject({ content: { text: 'sampled' } });
    expect(await ask('roots')).toEqual({ roots: [{ uri: 'file:///project' }] });
    if (protocol === client.servers()[0].protocol && protocol === '2026-07-28')
      expect(onProgress).not.toHaveBeenCalled();
  });

  test('log messages arrive', async () => {
    await client.callTool('log');
    await expect.poll(() => logs).toMatchObject([{ level: 'warning', data: 'low on paper' }]);
  });

  test('a changed list is announced and fetched', async () => {
    await client.callTool('grow');
    await expect.poll(() => events).toContainEqual(expect.objectContaining({ type: 'list-changed', list: 'tools' }));
    expect((await client.listTools()).map(({ name }) => name)).toContain('extra');
    expect(await textOf('extra')).toBe('new');
  });

  test('resources are listed, read, completed and watched', async () => {
    expect(await client.listResources()).toMatchObject([{ uri: 'note://first' }]);
    expect(await client.listResourceTemplates()).toMatchObject([{ uriTemplate: 'user://{id}' }]);
    expect((await client.readResource('user://7')).text).toBe('text of user://7');
    expect(
      (await client.complete({ resourceTemplate: 'user://{id}', argument: { name: 'id', value: 'u' } })).values,
    ).toEqual(['u42']);
    const onUpdate = vi.fn();
    const subscription = await client.subscribe('note://first', onUpdate);
    await client.callTool('touch');
    await expect.poll(() => onUpdate.mock.calls).toMatchObject([[{ uri: 'note://first' }]]);
    await subscription.close();
    await client.callTool('touch');
    await client.callTool('weather');
    expect(onUpdate).toHaveBeenCalledOnce();
  });

  test('prompts are listed, filled in and completed', async () => {
    expect(await client.listPrompts()).toMatchObject([{ name: 'greet' }]);
    expect((await client.getPrompt('greet', { name: 'Ada' })).messages).toEqual([
      { role: 'user', content: { type: 'text', text: 'Hi Ada' } },
    ]);
    expect((await failureOf(client.getPrompt('greet'))).message).toContain('"name"');
    expect((await client.complete({ prompt: 'greet', argument: { name: 'name', value: 'A' } })).values).toEqual([
      'Ada',
    ]);
  });

  test('closing fails what is in flight and what comes later, and nothing went wrong before', async () => {
    const inFlight = failureOf(client.callTool('slow', {}, { onProgress: () => client.close() }));
    expect((await inFlight).code).toBe('CLOSED');
    expect((await failureOf(client.callTool('echo', { text: '' }))).code).toBe('CLOSED');
    expect((await failureOf(client.listTools())).code).toBe('CLOSED');
    expect(events.filter(({ type }) => type === 'error' || type === 'warning')).toEqual([]);
  });
});
