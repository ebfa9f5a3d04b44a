import { measure as makeCalls } from './calls.mjs';

export async function measure(adapter, job) {
  await makeCalls(adapter, job);
  return process.resourceUsage().maxRSS / 1024;
}
