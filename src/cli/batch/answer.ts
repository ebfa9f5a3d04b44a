import type { Agent, AgentEvent } from '../../agent/index.js';
import { ToolbayError } from '../../errors.js';
import type { JsonObject } from '../../json.js';
import { isReadOnly } from '../../tool.js';
import { answerQuestion, reportAsJson } from '../agent/report.js';
import { usageError } from '../failure.js';
import { exitSignal } from '../lifetime.js';
import type { Item } from './items.js';
import type { Results } from './results.js';

export async function answerItem(
  item: Item,
  agent: Agent,
  results: Results,
  output?: JsonObject,
): Promise<{ line: object; error?: unknown }> {
  const refusal = (error: ToolbayError, more?: object): { line: object; error: unknown } => ({
    line: { error: { code: error.code, message: error.message }, ...more },
    error,
  });
  if (results.interrupted.has(item.id)) {
    const message =
      'A run was cut off after this item began a write, so it was not repeated. Check its effect; delete this line to run it again.';
    return refusal(new ToolbayError('OUTCOME_UNKNOWN', message), { wrote: true });
  }
  if (item.problem) return refusal(usageError(item.problem));
  let wrote = false;
  const onEvent = (event: AgentEvent): void => {
    if (event.type !== 'tool-start' || wrote || isReadOnly(event.call.tool)) return;
    results.noteWrite(item.id);
    wrote = true;
  };
  const report = await answerQuestion(agent, item.prompt, { signal: exitSignal, onEvent, output });
  return { line: { ...reportAsJson(report), ...(wrote && report.error ? { wrote } : {}) }, error: report.error };
}
