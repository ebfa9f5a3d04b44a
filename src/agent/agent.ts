import { ToolbayError } from '../errors.js';
import type { Agent, AgentOptions } from './api.js';

/** Throws `CONFIG` at once for an unknown provider or a missing key. */
export function createAgent(_options: AgentOptions): Agent {
  throw new ToolbayError('CONFIG', 'The agent loop is not built yet.');
}
