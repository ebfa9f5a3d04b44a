import { type Approver, createApprover, scheduleCalls, settleCall } from '../formats/calls.js';
import type { ToolCallPart, ToolMessage } from '../models/model.js';
import type { ToolCall } from './events.js';
import type { Run } from './run.js';

/** Runs one reply's calls. Each gets a result, in the model's order, whatever happens to it. */
export async function answerCalls<Output>(
  parts: readonly ToolCallPart[],
  run: Run<Output>,
  cutOff: boolean,
): Promise<ToolMessage[]> {
  const { options, toolbox, signal, emit } = run;
  const approve = createApprover(options.approve);
  const routed = await Promise.all(
    parts.map(async (part) => {
      const { tool, invoke } = await toolbox.route(part.name, signal);
      // A copy, so that neither a listener nor a tool can change the conversation.
      const args = typeof part.arguments === 'string' ? {} : structuredClone(part.arguments);
      const call: ToolCall = { id: part.id, name: tool?.name ?? part.name, arguments: args, tool };
      return { part, call, tool, invoke };
    }),
  );
  for (const { call } of routed) await emit({ type: 'tool-call', call });

  const approver: Approver = (request) =>
    approve(request).catch((error) => {
      run.fail(error);
      return false;
    });

  return scheduleCalls(routed, async ({ part, call, tool, invoke }) => {
    let startedAt: number | undefined;
    const { result, denied } = await settleCall({
      tool,
      arguments: typeof part.arguments === 'string' ? part.arguments : call.arguments,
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
    return { role: 'tool', callId: part.id, name: part.name, result };
  });
}
