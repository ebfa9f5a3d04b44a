import { fileURLToPath } from 'node:url';
import { createClient } from 'toolbay';
import { createAgent } from 'toolbay/agent';
import { afterAll, onTestFinished } from 'vitest';
import { startModelServer } from '../support/model-server.js';

export const notesServer = {
  command: process.execPath,
  args: [fileURLToPath(new URL('notes-server.js', import.meta.url))],
};

/** Each model, and the path that its base URL has on the stand-in. */
export const paths = {
  'openai/gpt-6-sol': '/v1',
  'anthropic/claude-sonnet-5-6': '',
  'google/gemini-3.8-flash': '',
  'openrouter/anthropic/claude-sonnet-5-6': '/api/v1',
  'ollama/qwen3': '',
  'compatible/any': '/v1',
};

export function sharedClient(target = notesServer) {
  const client = createClient(target);
  afterAll(() => client.close());
  return client;
}

export async function scriptedAgent(
  client,
  script,
  { model = 'anthropic/claude-sonnet-5-6', ollamaWindow, ...options } = {},
) {
  const server = await startModelServer(script, { ollamaWindow });
  onTestFinished(server.close);
  const address = { baseUrl: server.url + (paths[model] ?? ''), apiKey: server.apiKey };
  return {
    server,
    requests: server.requests,
    agent: createAgent({ client, model, approve: 'all', ...address, ...options }),
  };
}

export const call = (name, args) => ({ calls: [{ name, args }] });
export const echoResults = ({ results }) => results.map(({ text }) => text).join('|');
export const noWait = { 'retry-after-ms': '1' };
