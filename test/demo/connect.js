// The demo is tested through the official client, so that it cannot share a fault with Toolbay's own.
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

export const demoArgs = [fileURLToPath(new URL('../../dist/bin/toolbay.js', import.meta.url)), 'demo'];

export function overStdio(env) {
  return new StdioClientTransport({ command: process.execPath, args: demoArgs, env });
}

export async function connect(transport, mode = 'legacy') {
  const client = new Client({ name: 'test', version: '0' }, { versionNegotiation: { mode } });
  await client.connect(transport);
  const call = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return { [isError ? 'error' : 'text']: content[0].text };
  };
  return { client, call };
}
