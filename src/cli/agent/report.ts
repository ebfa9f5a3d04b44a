import type { Agent, AgentEvent, RunOptions, RunResult, StopReason, Usage } from '../../agent/index.js';
import { ToolbayError, type ToolResult } from '../../index.js';

export interface CallReport {
  name: string;
  server?: string;
  arguments: Record<string, unknown>;
  result: ToolResult;
  denied: boolean;
  durationMs: number;
}

/** What came of one question, for a program to read. */
export interface Report {
  answer: string;
  /** The validated answer, with an output schema. */
  output?: unknown;
  calls: CallReport[];
  usage?: Usage;
  model: string;
  stopReason: StopReason;
  /** Why there is no whole answer. */
  error?: unknown;
}

/** Never throws: the calls that ran before a failure have had their effects, so they are reported with it. */
export async function answerQuestion(agent: Agent, question: string, options: RunOptions): Promise<Report> {
  const report: Report = { answer: '', calls: [], model: agent.model, stopReason: 'error' };
  const onEvent = (event: AgentEvent): unknown => {
    if (event.type === 'done') Object.assign(report, { usage: event.usage, stopReason: event.stopReason });
    if (event.type === 'tool-result') {
      const { call, result, denied, durationMs } = event;
      const { name, tool, arguments: args } = call;
      report.calls.push({ name, server: tool?.server, arguments: args, result, denied, durationMs });
    }
    return options.onEvent?.(event);
  };
  try {
    const result = await agent.run(question, { ...options, onEvent });
    const shortfall = shortfallOf(result);
    return {
      ...report,
      answer: result.text,
      output: result.output,
      error: shortfall && new ToolbayError('MODEL', shortfall),
    };
  } catch (error) {
    return { ...report, error };
  }
}

export function reportAsJson({ error, ...report }: Report): object {
  if (!error) return report;
  const { code, message } = error instanceof ToolbayError ? error : { code: undefined, message: String(error) };
  return { ...report, error: { code, message } };
}

/** Why a run that did not throw has no whole answer, if it has none. */
export function shortfallOf({ stopReason, steps }: RunResult): string | undefined {
  if (stopReason === 'max-steps') return `The model had no answer after ${steps} steps. Allow more with --max-steps.`;
  if (stopReason === 'length') return "The answer was cut off at the model's output limit. Raise --max-output-tokens.";
  if (stopReason === 'content-filter') return "The provider's content filter stopped the answer.";
  return undefined;
}
