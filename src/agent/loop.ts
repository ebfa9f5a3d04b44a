import { ToolbayError } from '../errors.js';
import type { AssistantPart, ModelProgress, ModelReply, ModelRequest, Usage } from '../models/model.js';
import { answerCalls } from './calls.js';
import { isCall } from './conversation.js';
import type { RunResult, StopReason } from './events.js';
import type { Run } from './run.js';
import { isNearlyFull, summarise } from './summary.js';
import { addUsage, NO_USAGE } from './usage.js';

/** Asks the model and runs its calls, round after round, until it answers or something stops it. */
export async function runLoop<Output>(run: Run<Output>): Promise<RunResult<Output>> {
  const { options, model, budget, toolbox, conversation, answer, signal, failed, emit } = run;
  const { maxSteps = 50 } = options;
  let text = '';
  let output: Output | undefined;
  let usage: Usage = NO_USAGE;
  let steps = 0;

  /** One reply and its calls. Gives the reason to stop, if there is one. */
  async function step(): Promise<StopReason | undefined> {
    signal.throwIfAborted();
    await toolbox.equip(conversation, signal);
    if (isNearlyFull(run)) await shorten(budget.contextTokens);

    // Nothing enters the conversation, and no call runs, until the whole reply has arrived.
    const reply = await nextReply().catch(async (error: unknown) => {
      const isOverflow = error instanceof ToolbayError && error.code === 'TOO_LARGE';
      if (!isOverflow || conversation.summarisableTokens === 0) throw error;
      // The window is smaller than was thought.
      await shorten(Math.min(budget.contextTokens, conversation.tokens));
      return nextReply();
    });
    const content = conversation.withUniqueIds(reply.content);
    const calls = content.filter(isCall);
    const stepUsage = addUsage(NO_USAGE, reply.usage);
    conversation.append({
      role: 'assistant',
      content,
      model: model.id,
      tokens: stepUsage.inputTokens + stepUsage.outputTokens,
    });
    text = textOf(content);
    usage = addUsage(usage, stepUsage);
    steps++;

    for (const result of await answerCalls(calls, run, reply.cutOff !== undefined)) conversation.append(result);
    await emit({ type: 'step', step: steps, usage: stepUsage, messages: conversation.messages() });

    signal.throwIfAborted();
    if (reply.cutOff) return reply.cutOff;
    return calls.length > 0 ? undefined : conclude();
  }

  function nextReply(): Promise<ModelReply> {
    // A model that must always call a tool could never answer.
    const toolChoice = steps === 0 || options.toolChoice === 'none' ? options.toolChoice : undefined;
    return askModel(run, { ...conversation.request(), toolChoice, maxOutputTokens: options.maxOutputTokens }, emit);
  }

  async function shorten(windowTokens: number): Promise<void> {
    usage = addUsage(usage, await summarise(run, windowTokens, (request) => askModel(run, request)));
    await toolbox.equip(conversation, signal);
  }

  async function conclude(): Promise<StopReason | undefined> {
    const reading = await answer?.read(text);
    if (reading && 'role' in reading) {
      conversation.append(reading);
      return undefined;
    }
    output = reading?.value;
    return 'done';
  }

  async function finish(stopReason: StopReason): Promise<RunResult<Output>> {
    const result = { text, output: output as Output, messages: conversation.messages(), usage, steps, stopReason };
    await emit({ type: 'done', ...result });
    failed.throwIfAborted();
    return result;
  }

  let stopReason: StopReason | undefined;
  try {
    while (!stopReason) stopReason = steps < maxSteps ? await step() : 'max-steps';
    if (answer && stopReason !== 'done') {
      throw new ToolbayError(
        'MODEL',
        `The run stopped (${stopReason}) with no answer for the output schema. Raise maxSteps or maxOutputTokens, or reword the question.`,
      );
    }
  } catch (error) {
    await finish(signal.aborted && !failed.aborted ? 'aborted' : 'error');
    throw signal.aborted ? signal.reason : error;
  }
  return finish(stopReason);
}

async function askModel<Output>(
  { options, model, signal }: Run<Output>,
  request: Omit<ModelRequest, 'signal'>,
  onProgress?: (progress: ModelProgress) => Promise<void>,
): Promise<ModelReply> {
  for await (const event of model.stream({ ...request, providerOptions: options.providerOptions, signal })) {
    if (event.type === 'reply') return event;
    await onProgress?.(event);
    signal.throwIfAborted();
  }
  throw new ToolbayError('MODEL', `${model.id} ended its stream with no reply. A model must yield one "reply" event.`);
}

function textOf(content: readonly AssistantPart[]): string {
  return content.map((part) => (part.type === 'text' ? part.text : '')).join('');
}
