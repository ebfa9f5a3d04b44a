import type { Usage } from '../models/model.js';

export const NO_USAGE: Usage = Object.freeze({
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  reasoningTokens: 0,
});

export function addUsage(total: Usage, more: Partial<Usage> = {}): Usage {
  const sum = { ...total };
  for (const key of Object.keys(sum) as (keyof Usage)[]) sum[key] += more[key] ?? 0;
  return sum;
}
