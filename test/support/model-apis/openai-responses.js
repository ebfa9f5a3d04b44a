// OpenAI Responses. It stores nothing, so every request must carry the whole conversation.
import { mediaTypeOf, openaiBasics, readFunctions, readImage } from './openai.js';
import { checkPairing, demand, halves, joinParts, parseJson, Refusal, sign } from './rules.js';

const incompleteReasons = { length: 'max_output_tokens', filter: 'content_filter' };

function readContent(content, role) {
  if (typeof content === 'string') return joinParts([{ text: content }]);
  demand(Array.isArray(content), `The content of a '${role}' item must be a string or an array.`);
  const parts = content.map((part) => {
    if (part.type === (role === 'assistant' ? 'output_text' : 'input_text')) return { text: part.text };
    if (role !== 'assistant' && part.type === 'input_image') return readImage(part.image_url);
    if (role !== 'assistant' && part.type === 'input_file') {
      demand(!part.file_data || part.filename, "'file_data' needs a 'filename'.");
      return { media: mediaTypeOf(part.file_data) };
    }
    throw new Refusal(`Invalid content type '${part.type}' in a '${role}' item.`);
  });
  return joinParts(parts);
}

function readItems({ input, store }, issued) {
  const messages = [];
  const reasoningIds = new Set();
  // One turn of the model is several items here, and one message in the neutral view.
  const turn = () => {
    if (messages.at(-1)?.role !== 'assistant') messages.push({ role: 'assistant', text: '', calls: [] });
    return messages.at(-1);
  };
  for (const item of typeof input === 'string' ? [{ role: 'user', content: input }] : input) {
    const { type = 'message', role, id, call_id: callId } = item;
    if (type === 'reasoning') {
      demand(Array.isArray(item.summary), "A reasoning item needs 'summary'.");
      demand(item.encrypted_content || store !== false, `Item '${id}' not found: 'store' is false.`, 404);
      demand(!item.encrypted_content || item.encrypted_content === sign(id), `Item '${id}' could not be verified.`);
      reasoningIds.add(id);
    } else if (type === 'function_call') {
      demand(callId?.length <= 64 && typeof item.arguments === 'string', "A call needs 'call_id' and 'arguments'.");
      demand(/^[\w-]+$/.test(item.name ?? ''), `The call's name '${item.name}' is not allowed.`);
      demand(!id || id.startsWith('fc'), `The item id '${id}' must begin with 'fc'.`);
      const { reasoning, serial } = issued.get(callId) ?? {};
      demand(!id || !reasoning || reasoningIds.has(`rs_${serial}`), `Item '${id}' came without its reasoning item.`);
      turn().calls.push({ id: callId, name: item.name, args: parseJson(item.arguments) });
    } else if (type === 'function_call_output') {
      messages.push({ role: 'tool', id: callId, ...readContent(item.output, 'tool') });
    } else {
      demand(type !== 'item_reference', `Item '${id}' not found: nothing is stored.`, 404);
      demand(type === 'message', `Invalid item type '${type}'.`);
      demand(['system', 'developer', 'user', 'assistant'].includes(role), `Invalid role '${role}'.`);
      demand(!item.tool_calls, "Unknown parameter 'tool_calls'.");
      if (role === 'assistant') turn().text += readContent(item.content, role).text;
      else messages.push({ role, ...readContent(item.content, role) });
    }
  }
  return messages;
}

function outputOf({ serial, reasoning, text, calls, finish }) {
  const status = finish in incompleteReasons ? 'incomplete' : 'completed';
  const summary = [{ type: 'summary_text', text: reasoning }];
  const content = [{ type: 'output_text', text, annotations: [] }];
  const phase = calls.length > 0 ? 'commentary' : 'final_answer';
  return [
    reasoning && { type: 'reasoning', id: `rs_${serial}`, summary, encrypted_content: sign(`rs_${serial}`) },
    text && { type: 'message', id: `msg_${serial}`, role: 'assistant', status, phase, content },
    ...calls.map(({ id, name, rawArgs }, index) => ({
      type: 'function_call',
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: rawArgs,
      status: index === calls.length - 1 ? status : 'completed',
    })),
  ].filter(Boolean);
}

function* itemEvents(item, output_index) {
  const event = (type, fields, mark) => ({ mark, data: { type: `response.${type}`, output_index, ...fields } });
  const added = (fields) => event('output_item.added', { item: { ...item, ...fields } });
  const item_id = item.id;
  if (item.type === 'function_call') {
    yield added({ arguments: '', status: 'in_progress' });
    for (const delta of halves(item.arguments))
      yield event('function_call_arguments.delta', { item_id, delta }, 'args');
    yield event('function_call_arguments.done', { item_id, name: item.name, arguments: item.arguments });
  } else {
    const isText = item.type === 'message';
    const [part] = item.content ?? item.summary;
    const [partEvent, textEvent, at] = isText
      ? ['content_part', 'output_text', { item_id, content_index: 0 }]
      : ['reasoning_summary_part', 'reasoning_summary_text', { item_id, summary_index: 0 }];
    // The real API's first copy of the encrypted content may be partial.
    yield added(isText ? { content: [], status: 'in_progress' } : { summary: [], encrypted_content: 'partial' });
    yield event(`${partEvent}.added`, { ...at, part: { ...part, text: '' } });
    for (const delta of halves(part.text)) yield event(`${textEvent}.delta`, { ...at, delta }, isText && 'text');
    yield event(`${textEvent}.done`, { ...at, text: part.text });
    yield event(`${partEvent}.done`, { ...at, part });
  }
  yield event('output_item.done', { item });
}

export const openaiResponses = {
  ...openaiBasics,
  name: 'openai-responses',
  route: /^\/v1\/responses(\?|$)/,
  namesEvents: true,
  streamError: (fields) => ({ type: 'error', sequence_number: 0, ...openaiBasics.error(500, fields) }),

  read({ body }, issued) {
    demand(body.model && body.input?.length > 0, "'model' and 'input' are required.");
    for (const field of ['messages', 'max_tokens']) demand(!(field in body), `Unknown parameter '${field}'.`);
    demand(!body.previous_response_id, 'The previous response was not found.');
    demand((body.max_output_tokens ?? 16) >= 16, "'max_output_tokens' must be at least 16.");
    const all = readItems(body, issued);
    checkPairing(all);
    const isSystem = ({ role }) => role === 'system' || role === 'developer';
    return {
      model: body.model,
      stream: body.stream === true,
      system: joinParts([{ text: body.instructions }, ...all.filter(isSystem)]).text,
      tools: readFunctions((body.tools ?? []).filter(({ type }) => type === 'function')),
      messages: all.filter((message) => !isSystem(message)),
    };
  },

  whole(reply, { model }) {
    const reason = incompleteReasons[reply.finish];
    const { input, output, cached } = reply.usage;
    return {
      id: `resp_${reply.serial}`,
      object: 'response',
      created_at: 1,
      model,
      status: reason ? 'incomplete' : 'completed',
      incomplete_details: reason ? { reason } : null,
      error: null,
      output: outputOf(reply),
      usage: {
        input_tokens: input,
        input_tokens_details: { cached_tokens: cached },
        output_tokens: output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: input + output,
      },
    };
  },

  events(reply, request) {
    const response = this.whole(reply, request);
    const begun = { ...response, status: 'in_progress', incomplete_details: null, output: [], usage: null };
    return [
      { data: { type: 'response.created', response: begun } },
      ...response.output.flatMap((item, index) => [...itemEvents(item, index)]),
      { data: { type: `response.${response.status}`, response } },
    ].map(({ mark, data }, sequence_number) => ({ mark, data: { ...data, sequence_number } }));
  },
};
