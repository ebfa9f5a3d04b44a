// The model itself runs in test/live.
import { existsSync } from 'node:fs';
import { createAgent } from 'toolbay/agent';
import { expect, test, vi } from 'vitest';
import { failureOf } from '../client/setup.js';
import { sharedClient } from './setup.js';

const client = sharedClient();

test('nothing is downloaded without a yes, and the question names what is missing', async () => {
  const allowDownload = vi.fn(() => false);
  for (const options of [{}, { allowDownload }]) {
    const error = await failureOf(createAgent({ client, model: 'local', approve: 'all', ...options }).run('Hi'));
    expect(error).toMatchObject({ code: 'CONFIG', message: expect.stringContaining('allowDownload') });
  }
  expect(allowDownload.mock.calls).toEqual([[expect.stringMatching(/Qwen3.*GB.*node-llama-cpp/)]]);
  expect(existsSync(process.env.TOOLBAY_HOME)).toBe(false);
});

test('a missing file is not taken for a hub name', async () => {
  const agent = createAgent({ client, model: 'local/./missing.gguf', approve: 'all', allowDownload: true });
  expect((await failureOf(agent.run('Hi'))).message).toContain('neither a file nor a hub name');
});
