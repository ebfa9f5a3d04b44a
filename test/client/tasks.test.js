import { expect, test, vi } from 'vitest';
import { say, tool } from '../support/scripted-server.js';
import { connected, failureOf } from './setup.js';

const task = (status, more) => ({ taskId: 't1', status, pollIntervalMs: 10, ...more });
const form = {
  method: 'elicitation/create',
  params: { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } },
};

function withTask(polls, options, transport = 'http') {
  const next = (params, reply) => {
    const poll = polls.length > 1 ? polls.shift() : polls[0];
    return typeof poll === 'function' ? poll(params, reply) : poll;
  };
  const on = {
    write: () => task('working', { resultType: 'task' }),
    'tasks/get': next,
    'tasks/update': () => ({}),
    'tasks/cancel': () => ({}),
  };
  return connected(transport, { modern: true, on }, options);
}

test.each(['stdio', 'http'])(
  'a task is followed through its questions and a lost connection, past the total limit (%s)',
  async (transport) => {
    const asking = task('input_required', { inputRequests: { sure: form } });
    const slow = task('working', { statusMessage: 'half', pollIntervalMs: 1200 });
    const polls = [slow, asking, asking, (_, reply) => reply.drop(), task('completed', { result: say('done') })];
    const [onElicit, onProgress] = [vi.fn(() => ({ action: 'accept', content: {} })), vi.fn()];
    const { server, client } = await withTask(polls, { onElicit, totalTimeoutMs: 1000 }, transport);
    expect((await client.callTool('write', {}, { onProgress })).text).toBe('done');
    expect(server.received.filter(({ method }) => method === 'tasks/update')).toMatchObject([
      { params: { inputResponses: { sure: { action: 'accept' } } } },
    ]);
    expect([server.count('tools/call'), onProgress.mock.calls]).toMatchObject([1, [[{ message: 'half' }]]]);
  },
);

test('an abort cancels the task', async () => {
  const controller = new AbortController();
  const { server, client } = await withTask([task('working', { statusMessage: 'begun', pollIntervalMs: 60_000 })]);
  const error = await failureOf(
    client.callTool('write', {}, { signal: controller.signal, onProgress: () => controller.abort('stop') }),
  );
  expect(error).toBe('stop');
  await expect.poll(() => server.count('tasks/cancel')).toBe(1);
});

test.each([
  [task('failed', { error: { code: -32603, message: 'out of memory' } }), 'PROTOCOL', 'out of memory'],
  [task('cancelled'), 'PROTOCOL', 'cancelled'],
  [task('input_required', { inputRequests: { sure: form } }), 'PROTOCOL', 'onElicit'],
  [(_, reply) => reply.error(-32602, 'no such task'), 'OUTCOME_UNKNOWN', 'no such task'],
])('a task that ends badly says how (%#)', async (poll, code, message) => {
  const { client } = await withTask([poll]);
  expect(await failureOf(client.callTool('write'))).toMatchObject({ code, message: expect.stringContaining(message) });
});

test('a call that needs a visit to a page is made again after it', async () => {
  let hasVisited = false;
  const elicitations = [{ mode: 'url', url: 'https://example.com/link', message: 'Link it', elicitationId: 'e' }];
  const on = {
    link: (_, reply) => (hasVisited ? say('linked') : reply.error(-32042, 'Visit first', { elicitations })),
  };
  const onElicit = ({ url }) => {
    hasVisited = url === elicitations[0].url;
    return { action: 'accept' };
  };
  const { client } = await connected('http', { tools: [tool('link')], on }, { onElicit });
  expect((await client.callTool('link')).text).toBe('linked');
});
