// Gemini generateContent. A call arrives whole here, so `rawArgs` that is not JSON ends as a malformed call.
import { checkTools, demand, demandKnownFields, halves, isObject, joinParts, parseJson, sign } from './rules.js';
import { checkGeminiJsonSchema, checkGeminiParameters } from './schemas.js';

const route = /^\/v1(?:beta)?\/models\/([^:]+):(generateContent|streamGenerateContent)(\?|$)/;
const finishReasons = { stop: 'STOP', calls: 'STOP', length: 'MAX_TOKENS', filter: 'SAFETY' };
const statuses = { 400: 'INVALID_ARGUMENT', 404: 'NOT_FOUND', 429: 'RESOURCE_EXHAUSTED', 503: 'UNAVAILABLE' };
const declarationFields = 'name description behavior parameters parametersJsonSchema response responseJsonSchema';

const isBeforeGemini3 = (model) => /^gemini-[12]\b/.test(model);
const callSignature = ({ name }) => sign('call', name);
const holdsRef = (value) =>
  typeof value === 'object' && value !== null && ('$ref' in value || Object.values(value).some(holdsRef));

function readTool(declaration) {
  const { name, description, parameters, parametersJsonSchema } = declaration;
  const where = `Invalid declaration of '${name}'`;
  demandKnownFields(declaration, declarationFields.split(' '), where);
  demand(!(parameters && parametersJsonSchema), `${where}: 'parameters' excludes 'parametersJsonSchema'.`);
  if (parameters) checkGeminiParameters(parameters, where);
  if (parametersJsonSchema) checkGeminiJsonSchema(parametersJsonSchema, where);
  return { name, description, schema: parameters ?? parametersJsonSchema };
}

function readPart({ text, inlineData, fileData, thoughtSignature }) {
  demand(text || inlineData || fileData || thoughtSignature, 'A part must hold data; empty text is not allowed.');
  return { text, media: (inlineData ?? fileData)?.mimeType };
}

function readResult({ id, name, response, parts = [] }, call, model) {
  demand(name === call.name, `The response for '${name}' does not match the call to '${call.name}'.`);
  demand(id === undefined || id === call.id, `The response id '${id}' does not match the call's.`);
  demand(isObject(response), "A function response needs an object as 'response'.");
  demand(!holdsRef(response), "A '$ref' in a function response matches no media part.");
  demand(parts.length === 0 || !isBeforeGemini3(model), `${model} takes no media in a function response.`);
  const { media } = joinParts(parts.map(readPart));
  for (const type of media) demand(!type.startsWith('audio/'), `A function response cannot hold ${type}.`);
  const value = response.error ?? response.output ?? response.content ?? response;
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return { role: 'tool', id: call.id, name, text, media, isError: 'error' in response };
}

function readContents(contents, model) {
  const messages = [];
  let open = [];
  for (const { role = 'user', parts } of contents) {
    demand(role === 'user' || role === 'model', `Invalid role '${role}': use 'user' or 'model'.`);
    demand(parts?.length > 0, 'contents.parts must not be empty.');
    const responses = parts.flatMap(({ functionResponse }) => functionResponse ?? []);
    const calls = parts.flatMap(({ functionCall }) => functionCall ?? []);
    demand(responses.length === open.length, `${open.length} calls were followed by ${responses.length} responses.`);
    for (const [index, response] of responses.entries()) {
      messages.push(readResult(response, open.find(({ id }) => id && id === response.id) ?? open[index], model));
    }
    for (const { args = {} } of calls) demand(isObject(args), "A function call's 'args' must be an object.");
    open = calls.map(({ id, name, args = {} }) => ({ id, name, args }));
    const said = parts.filter((part) => !part.functionCall && !part.functionResponse && !part.thought).map(readPart);
    if (role === 'model') messages.push({ role: 'assistant', ...joinParts(said), calls: open });
    else if (said.length > 0) messages.push({ role, ...joinParts(said) });
  }
  demand(open.length === 0, 'The last function calls have no responses.');
  return messages;
}

/** The first call of each step since the user last spoke carries the signature that it came with. */
function checkSignatures(contents, issued) {
  const asks = ({ role, parts }) => role !== 'model' && !parts.some((part) => part.functionResponse);
  for (const { parts } of contents.slice(contents.findLastIndex(asks) + 1)) {
    const { functionCall: call, thoughtSignature } = parts.find((part) => part.functionCall) ?? {};
    if (!call) continue;
    demand(thoughtSignature, `The call to '${call.name}' is missing a thought_signature.`);
    // Stricter than the real API: skipping is for calls from elsewhere, and must not hide a lost signature.
    const skipped = thoughtSignature === 'skip_thought_signature_validator' && !issued.has(call.id);
    demand(skipped || thoughtSignature === callSignature(call), `The call to '${call.name}' has a corrupt signature.`);
  }
}

function partsOf({ reasoning, text, calls }, model, split = (whole) => (whole ? [whole] : [])) {
  const callParts = calls.map(({ id, name, rawArgs }, index) => ({
    functionCall: { ...(!isBeforeGemini3(model) && { id }), name, args: parseJson(rawArgs || '{}') },
    ...(index === 0 && { thoughtSignature: callSignature({ name }) }),
  }));
  return [
    ...split(reasoning).map((piece) => ({ text: piece, thought: true })),
    ...split(text).map((piece) => ({ text: piece })),
    ...callParts.filter(({ functionCall }) => isObject(functionCall.args)),
  ];
}

function responseOf(parts, { serial, calls, finish, usage }, model, isLast) {
  const malformed = finish !== 'length' && calls.some(({ rawArgs }) => !isObject(parseJson(rawArgs || '{}')));
  const finishReason = malformed ? 'MALFORMED_FUNCTION_CALL' : finishReasons[finish];
  const usageMetadata = {
    promptTokenCount: usage.input,
    cachedContentTokenCount: usage.cached,
    candidatesTokenCount: usage.output,
    totalTokenCount: usage.input + usage.output,
  };
  return {
    candidates: [{ index: 0, content: { role: 'model', parts }, ...(isLast && { finishReason }) }],
    ...(isLast && { usageMetadata }),
    modelVersion: model,
    responseId: `response-${serial}`,
  };
}

export const gemini = {
  name: 'gemini',
  route,
  keyOf: ({ headers }) => headers['x-goog-api-key'],
  badKey: ['API key not valid. Please pass a valid API key.', 400],
  error: (code, fields) => ({ error: { code, status: statuses[code] ?? 'INTERNAL', ...fields } }),
  streamError: (fields) => gemini.error(503, fields),

  read({ path, body }, issued) {
    const [, model, method] = route.exec(path);
    demand(body.contents?.length > 0, 'contents is not specified.');
    const tools = (body.tools ?? []).flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(readTool));
    checkTools(tools, { pattern: /^[a-z_][\w.:-]{0,127}$/i, most: 512 });
    const messages = readContents(body.contents, model);
    if (!isBeforeGemini3(model)) checkSignatures(body.contents, issued);
    const system = joinParts(body.systemInstruction?.parts.map(readPart) ?? []).text;
    return { model, stream: method === 'streamGenerateContent', system, tools, messages };
  },

  whole: (reply, { model }) => responseOf(partsOf(reply, model), reply, model, true),

  *events(reply, { model }) {
    for (const part of partsOf(reply, model, halves)) {
      const mark = part.functionCall ? 'args' : !part.thought && 'text';
      yield { mark, data: responseOf([part], reply, model, false) };
    }
    yield { data: responseOf([{ text: '' }], reply, model, true) };
  },
};
