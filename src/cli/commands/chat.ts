import { usageError } from '../failure.js';

export async function run(): Promise<void> {
  throw usageError('This build has no chat command.');
}
