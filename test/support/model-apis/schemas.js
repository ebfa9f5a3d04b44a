// What each provider refuses in a tool's schema. One bad schema fails the whole request.
import Ajv2020 from 'ajv/dist/2020.js';
import { demand, demandKnownFields, isObject } from './rules.js';

const schemaMaps = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];
const schemaSlots = `items prefixItems additionalItems additionalProperties unevaluatedItems unevaluatedProperties
  contains propertyNames anyOf oneOf allOf not if then else`.split(/\s+/);
const openApiFields = `anyOf default description enum example format items maxItems maxLength maxProperties maximum
  minItems minLength minProperties minimum nullable pattern properties propertyOrdering required title type`.split(
  /\s+/,
);

function* nodesOf(schema) {
  if (!isObject(schema)) return;
  yield schema;
  for (const key of schemaMaps) for (const child of Object.values(schema[key] ?? {})) yield* nodesOf(child);
  for (const key of schemaSlots) for (const child of [schema[key]].flat()) yield* nodesOf(child);
}

let validate;
function demandDraft2020(schema, where) {
  validate ??= new Ajv2020({ validateFormats: false }).getSchema('https://json-schema.org/draft/2020-12/schema');
  const [fault] = validate(schema) ? [] : validate.errors;
  demand(!fault, `${where}: not JSON Schema 2020-12: ${fault?.instancePath} ${fault?.message}.`);
}

function demandObjectRoot(schema, where, banned) {
  demand(schema?.type === 'object', `${where}: the root must have type 'object'.`);
  for (const keyword of banned) demand(!(keyword in schema), `${where}: the root may not have '${keyword}'.`);
}

function demandResolved(root, { $ref }, where) {
  if ($ref === undefined) return;
  const [start, ...steps] = $ref.split('/');
  const step = (node, key) => node?.[decodeURIComponent(key).replaceAll('~1', '/').replaceAll('~0', '~')];
  demand(start === '#' && steps.reduce(step, root) !== undefined, `${where}: the reference '${$ref}' leads nowhere.`);
}

function demandItems(node, where) {
  demand(![node.type].flat().includes('array') || node.items !== undefined, `${where}: an array has no 'items'.`);
}

export function checkOpenaiSchema(schema, where) {
  if (schema == null) return;
  demandObjectRoot(schema, where, ['oneOf', 'anyOf', 'allOf', 'enum', 'not']);
  demand(isObject(schema.properties), `${where}: the root has no 'properties'.`);
  demandDraft2020(schema, where);
  for (const node of nodesOf(schema)) {
    demandItems(node, where);
    demandResolved(schema, node, where);
  }
}

export function checkStrictSchema(schema, where) {
  for (const node of nodesOf(schema)) {
    demand(!node.oneOf && !node.allOf && !node.propertyNames, `${where}: a keyword is not allowed in strict mode.`);
    if (node.type !== 'object') continue;
    demand(node.additionalProperties === false, `${where}: strict mode needs 'additionalProperties: false'.`);
    for (const name of Object.keys(node.properties ?? {})) {
      demand(node.required?.includes(name), `${where}: strict mode needs '${name}' in 'required'.`);
    }
  }
}

export function checkAnthropicSchema(schema, where) {
  demandObjectRoot(schema, where, ['oneOf', 'anyOf', 'allOf']);
  demandDraft2020(schema, where);
  for (const name of Object.keys(schema.properties ?? {})) {
    demand(/^[\w.-]{1,64}$/.test(name), `${where}: the property name '${name}' is not allowed.`);
  }
}

/** Gemini's `parametersJsonSchema`. */
export function checkGeminiJsonSchema(schema, where) {
  demandObjectRoot(schema, where, []);
  demandDraft2020(schema, where);
  for (const node of nodesOf(schema)) {
    demandResolved(schema, node, where);
    const alone = Object.keys(node).every((key) => key.startsWith('$'));
    demand(node.$ref === undefined || alone, `${where}: '$ref' may not have other keywords beside it.`);
  }
}

/** Gemini's `parameters`, a subset of OpenAPI. */
export function checkGeminiParameters(schema, where) {
  demand(/^object$/i.test(schema.type), `${where}: the root must have type 'object'.`);
  const names = Object.keys(schema.properties ?? {});
  demand(names.length > 0, `${where}: 'properties' may not be empty.`);
  for (const name of names) demand(/^[a-z_]\w{0,63}$/i.test(name), `${where}: the name '${name}' is not allowed.`);
  for (const node of nodesOf(schema)) {
    demandKnownFields(node, openApiFields, where);
    demand(!Array.isArray(node.type) && !Array.isArray(node.items), `${where}: 'type' and 'items' cannot be lists.`);
    demand(node.enum?.every((value) => typeof value === 'string') ?? true, `${where}: 'enum' takes only strings.`);
    demandItems({ ...node, type: node.type?.toLowerCase() }, where);
    for (const name of node.required ?? []) {
      demand(name in (node.properties ?? {}), `${where}: the required property '${name}' is not defined.`);
    }
  }
}
