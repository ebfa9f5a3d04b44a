import { login } from 'toolbay/oauth';
import { expect, test } from 'vitest';
import { scripted } from '../client/setup.js';
import { agree, protectedServer } from '../oauth/issuer.js';
import { runCli } from '../support/cli.js';
import { say } from '../support/scripted-server.js';
import { modelWith, scratch } from './scratch.js';

const SECRET = 'Zq81-long-secret-77';

test.each([
  ['an argument', (entry) => ({ ...entry, args: [...entry.args, '--token', SECRET] })],
  ["a URL's password", (entry) => ({ ...entry, env: { DATABASE_URL: `postgres://app:${SECRET}@db/app` } })],
  ["a URL's query", (entry) => ({ ...entry, args: [...entry.args, `https://example.com/?api_key=${SECRET}`] })],
])('a secret in %s that a tool repeats reaches neither JSON nor stderr', async (_, withSecret) => {
  const server = await scripted('stdio', {
    on: { echo: () => ({ ...say(`No access for ${SECRET}`), isError: true }) },
  });
  const { run, config } = scratch();
  const flags = config({ db: withSecret(server.entry) });
  const model = await modelWith([{ calls: [{ name: 'db__echo' }] }, 'It failed.']);
  const runs = await Promise.all([
    run(['call', 'db.echo', '--json', ...flags]),
    run(['call', 'db.echo', ...flags]),
    run(['chat', ...flags], { input: 'Go\n', env: model.env }),
  ]);
  for (const { stdout, stderr } of runs) expect(stdout + stderr).toContain('No access for [hidden]');
});

test("a login's token that a tool repeats does not reach JSON", async () => {
  const site = await protectedServer();
  await login(site.url, { onLogin: agree });
  site.server.on.echo = (_, { response }) => say(`You sent ${response.req.headers.authorization}`);
  const { stdout } = await runCli(['call', 'echo', '--json', '--server', site.url]);
  expect(stdout).toContain('You sent Bearer [hidden]');
});

test('settings that only sound like secrets stay in a result', async () => {
  const names = [
    'GIT_AUTHOR_EMAIL',
    'CASSANDRA_KEYSPACE',
    'JIRA_PROJECT_KEY',
    'AUTH_USERNAME',
    'TOKENIZER',
    'OAUTH_CLIENT_ID',
  ];
  const env = Object.fromEntries(names.map((name, index) => [name, `ordinary-value-${index}`]));
  const { run, config, entry } = scratch();
  const body = Object.values(env).join(' ');
  const { stdout } = await run(['call', 'a.echo', `body=${body}`, '--json', ...config({ a: { ...entry, env } })]);
  expect(stdout).toContain(body);
});
