import { type Approver, createApprover } from '../formats/approval.js';
import { parseArguments, settleCall } from '../formats/outcome.js';
import { scheduleCalls } from '../formats/schedule.js';
import type { ToolCallPart, ToolMessage } from '../models/model.js';
import { CALL_TOOL } from './built-in-tools.js';
import type { ToolCall } from './events.js';
import { withPreview } from './long-results.js';
import type { Run } from './run.js';

/** Runs one reply's calls. Each gets a result, in the model's order, whatever happens to it. */
export async function answerCalls<Output>(
  parts: readonly ToolCallPart[],
  run: Run<Output>,
  cutOff: boolean,
): Promise<ToolMessage[]> {
  const { options, toolbox, conversation, budget, signal, emit } = run;
  const approve = createApprover(options.approve);
  const routed = await Promise.all(
    parts.map(async (part) => {
      // A copy, so that neither a listener nor a tool can change the conversation.
      const { name, given } = unwrap(part.name, structuredClone(part.arguments));
      const { tool, invoke } = await toolbox.route(name, conversation, budget, signal);
      const args = parseArguments(given);
      const call: ToolCall = { id: part.id, name: tool?.name ?? name, arguments: args ?? {}, tool };
      return { part, call, given: args ?? given, tool, invoke };
    }),
  );
  for (const { call } of routed) await emit({ type: 'tool-call', call });

  const approver: Approver = (request) =>
    approve(request).catch((error) => {
      run.fail(error);
      return false;
    });

  return scheduleCalls(routed, async ({ part, call, given, tool, invoke }) => {
    let startedAt: number | undefined;
    const { result, denied } = await settleCall({
      tool,
      arguments: given,
      cutOff,
      signal,
      async approver(request) {
        const approved = await approver(request);
        if (approved && !signal.aborted) await emit({ type: 'tool-start', call });
        return approved;
      },
      invoke(args) {
        startedAt = performance.now();
        return invoke(
          args,
          ({ progress, total, message }) => void emit({ type: 'tool-progress', call, progress, total, message }),
        );
      },
    });
    const durationMs = startedAt === undefined ? 0 : performance.now() - startedAt;
    await emit({ type: 'tool-result', call, result, denied, durationMs });
    return withPreview({ role: 'tool', callId: part.id, name: part.name, result }, budget.resultBudgetTokens);
  });
}

/** From here on, approvals, checks and events see the real tool. */
function unwrap(name: string, given: ToolCallPart['arguments']): { name: string; given: unknown } {
  if (name !== CALL_TOOL.name || typeof given === 'string' || typeof given.name !== 'string') return { name, given };
  // Models sometimes put the arguments beside the name.
  const { name: realName, arguments: inner, ...beside } = given;
  return { name: realName, given: inner ?? beside };
}
