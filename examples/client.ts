// Two methods are enough: list a server's tools, then call one.
import { createClient } from 'toolbay';

// A URL works here too: createClient('http://127.0.0.1:8083/mcp').
await using mcp = createClient({ command: 'node', args: ['dist/bin/toolbay.js', 'demo'] });

for (const tool of await mcp.listTools()) console.log(`${tool.name}: ${tool.description}`);

const result = await mcp.callTool('calculate_bmi', { weight_kg: 70, height_m: 1.75 });
console.log(`\n${result.text}`);
