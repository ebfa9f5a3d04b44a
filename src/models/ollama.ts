// Ollama's window is the server's setting, often 4,096 tokens, and its OpenAI endpoint neither names nor enforces it.

import { isObject, parseJson } from '../json.js';
import { createWebFetch } from '../transport/web-fetch.js';
import type { ModelAddress } from './address.js';

/** What versions that do not report the window use. */
const SMALLEST_DEFAULT = 4096;

/** `undefined` for a model that the server does not run itself, such as a cloud one. */
export async function ollamaWindow(
  { baseUrl, query, modelId, apiKey }: ModelAddress,
  signal: AbortSignal,
): Promise<number | undefined> {
  const webFetch = createWebFetch();
  const ask = async (path: string, body?: string): Promise<unknown> => {
    const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
    const init: RequestInit = { method: body ? 'POST' : 'GET', headers, body, signal, redirect: 'manual' };
    return parseJson(await (await webFetch(`${baseUrl.replace(/\/v\d[^/]*$/, '')}/api/${path}${query}`, init)).text());
  };
  // With no prompt this only loads the model, as the first request would.
  await ask('generate', JSON.stringify({ model: modelId }));
  const running = await ask('ps');
  const models = isObject(running) && Array.isArray(running.models) ? running.models.filter(isObject) : [];
  const names = [modelId, `${modelId}:latest`].map((name) => name.toLowerCase());
  const loaded = models.find(({ name }) => names.includes(String(name).toLowerCase()));
  return loaded && (Number(loaded.context_length) || SMALLEST_DEFAULT);
}
