// The client under test: Toolbay's public API, told what each scenario wants done.
import { createClient } from '../dist/index.js';
import { enterpriseAssertion, oauth } from '../dist/oauth/index.js';

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');

const auth = oauth({
  store: new Map(),
  // The runner's login page redirects at once, so a fetch stands in for the person.
  onLogin: async ({ url }) => void (await fetch(url)),
  clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
  clientId: given.client_id,
  clientSecret: given.client_secret,
  privateKey: given.private_key_pem && { key: given.private_key_pem, algorithm: given.signing_algorithm ?? 'ES256' },
  grant: scenario.includes('client-credentials') ? 'client_credentials' : undefined,
  dpop: scenario.includes('dpop'),
  assertion: given.idp_id_token
    ? enterpriseAssertion({
        tokenEndpoint: given.idp_token_endpoint,
        idToken: given.idp_id_token,
        clientId: given.idp_client_id,
      })
    : given.valid_jwt,
});

const client = createClient(
  { url: process.argv.at(-1), auth },
  {
    onElicit: () => ({ action: 'accept', content: {} }),
    onListRoots: () => [],
    onSample: () => ({ role: 'assistant', model: 'none', content: { type: 'text', text: '' } }),
  },
);

const exampleOf = ({ properties = {}, required = [] }) =>
  Object.fromEntries(
    required.map((name) => [name, { string: 'text', boolean: true, object: {} }[properties[name]?.type] ?? 1]),
  );

async function useSkills() {
  const skills = await client.listSkills();
  if (!scenario.includes('verify')) return;
  for (const skill of skills) {
    await client.readSkill(skill);
    for (const { uri } of skill.resources) await client.readSkill(skill, { file: uri });
  }
}

async function useTools() {
  const tools = await client.listTools();
  const focal = tools.find(({ name }) => name === 'json_schema_2020_12_tool');
  const calls = focal
    ? [{ name: 'json_schema_echo', arguments: { schema: focal.inputSchema } }]
    : (given.toolCalls ?? tools.map(({ name, inputSchema }) => ({ name, arguments: exampleOf(inputSchema) })));
  for (const call of calls)
    console.error((await client.safeCallTool(call.name, call.arguments)).error?.message ?? 'called');
  for (const { uri } of await client.listResources()) await client.readResource(uri);
  for (const { name } of await client.listPrompts()) await client.getPrompt(name);
}

try {
  await (scenario.startsWith('sep-2640') ? useSkills() : useTools());
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await client.close();
}
