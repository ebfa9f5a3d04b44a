import { ToolbayError } from '../errors.js';
import type { AssistantPart, ModelReply, ModelRequest, Usage } from '../models/model.js';
import { answerCalls } from './calls.js';
import { isCall } from './conversation.js';
import type { RunResult, StopReason } from './events.js';
import type { Run } from './run.js';
import { addUsage, NO_USAGE } from './usage.js';

/** Asks the model and runs its calls, round after round, until it answers or something stops it. */
export async function runLoop<Output>(run: Run<Output>): Promise<RunResult<Output>> {
  const { options, model, toolbox, conversation, answer, signal, failed, emit } = run;
  const { maxSteps = 50 } = options;
  let text = '';
  let output: Output | undefined;
  let usage: Usage = NO_USAGE;
  let steps = 0;

  /** One reply and its calls. Gives the reason to stop, if there is one. */
  async function step(): Promise<StopReason | undefined> {
    signal.throwIfAborted();
    const setup = await toolbox.setup(conversation.setup, steps > 0, signal);
    if (setup !== conversation.setup) conversation.append(setup);

    // Nothing enters the conversation, and no call runs, until the whole reply has arrived.
    const reply = await askModel(run, steps === 0);
    const content = conversation.withUniqueIds(reply.content);
    const calls = content.filter(isCall);
    const stepUsage = addUsage(NO_USAGE, reply.usage);
    conversation.append({ role: 'assistant', content, model: model.id });
    text = textOf(content);
    usage = addUsage(usage, stepUsage);
    steps++;

    for (const result of await answerCalls(calls, run, reply.cutOff !== undefined)) conversation.append(result);
    await emit({ type: 'step', step: steps, usage: stepUsage, messages: conversation.messages() });

    signal.throwIfAborted();
    if (reply.cutOff) return reply.cutOff;
    return calls.length > 0 ? undefined : conclude();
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

async function askModel<Output>(run: Run<Output>, first: boolean): Promise<ModelReply> {
  const { options, model, conversation, signal, emit } = run;
  const { toolChoice, maxOutputTokens, providerOptions } = options;
  const request: ModelRequest = {
    ...conversation.request(),
    // A model that must always call a tool could never answer.
    toolChoice: first || toolChoice === 'none' ? toolChoice : undefined,
    maxOutputTokens,
    providerOptions,
    signal,
  };
  for await (const event of model.stream(request)) {
    if (event.type === 'reply') return event;
    await emit(event);
    signal.throwIfAborted();
  }
  throw new ToolbayError('MODEL', `${model.id} ended its stream with no reply. A model must yield one "reply" event.`);
}

function textOf(content: readonly AssistantPart[]): string {
  return content.map((part) => (part.type === 'text' ? part.text : '')).join('');
}
