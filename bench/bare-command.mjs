// The least that a command can do: start each server in a config, and ask it one thing.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';

const [config, text] = process.argv.slice(2);
const request = text
  ? { method: 'tools/call', params: { name: 'echo', arguments: { text } } }
  : { method: 'tools/list' };
for (const [name, { command, args }] of Object.entries(JSON.parse(readFileSync(config, 'utf8')).mcpServers)) {
  const child = spawn(command, args);
  child.stdin.end(`${JSON.stringify({ id: 0, ...request })}\n`);
  child.stdout.on('data', (answer) => console.log(name, String(answer)));
}
