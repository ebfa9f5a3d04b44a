// Usage: npm run bench:search -- DIR [--tuning] [--lexical], where DIR holds the ToolE files of the MetaTool benchmark.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createAgent } from '../dist/agent/index.js';
import { createToolSearch } from '../dist/search/index.js';
import { makeTools } from './catalogue.mjs';
import { installPeers } from './install.mjs';

const flag = { type: 'boolean' };
const { values, positionals } = parseArgs({ options: { tuning: flag, lexical: flag }, allowPositionals: true });
if (positionals.length !== 1) throw new Error('Give the folder that holds plugin_des.json and all_clean_data.csv.');
installPeers();
const [{ parse }, { eng }, { default: MiniSearch }, { stemmer }] = await Promise.all(
  ['csv-parse/sync', 'stopword', 'minisearch', 'stemmer'].map((name) => import(name)),
);
const read = (name) => readFileSync(resolve(process.env.INIT_CWD ?? '', positionals[0], name), 'utf8');

async function timeLargeCatalogue() {
  const tools = makeTools(10_000);
  const search = createToolSearch(tools);
  const start = performance.now();
  await search.search('first');
  const indexMs = performance.now() - start;
  const times = [];
  for (const tool of tools.slice(0, 200)) {
    const before = performance.now();
    await search.search(tool.description.split(' ').slice(0, 6).join(' '));
    times.push(performance.now() - before);
  }
  times.sort((a, b) => a - b);
  console.log(
    `10,000 tools: index ${indexMs.toFixed(0)} ms, search ${times[100].toFixed(1)} ms (median), ${times[190].toFixed(1)} ms (95th percentile)`,
  );
}

async function measureDefinitions() {
  const tools = makeTools(500).map((tool, index) => ({
    ...tool,
    server: `server${index % 12}`,
    originalName: tool.name,
  }));
  let sent;
  const stream = async function* ({ system, tools }) {
    sent = system.length + JSON.stringify(tools).length;
    yield { type: 'reply', content: [] };
  };
  await createAgent({
    client: { listTools: () => tools, servers: () => [] },
    model: { id: 'counter', stream },
    approve: 'all',
  }).run('Hi');
  const all = JSON.stringify(makeTools(500)).length;
  console.log(`500 tools: ${sent} of ${all} bytes sent, one ${Math.round(all / sent)}th`);
}

await timeLargeCatalogue();
await measureDefinitions();

const tools = Object.entries(JSON.parse(read('plugin_des.json'))).map(([name, description]) => ({ name, description }));
const rows = parse(read('all_clean_data.csv'), { columns: true }).filter(
  (_, index) => index % 5 === (values.tuning ? 1 : 0),
);

function baseline(processTerm) {
  const index = new MiniSearch({
    idField: 'name',
    fields: ['words', 'description'],
    storeFields: ['name'],
    ...(processTerm && { processTerm }),
  });
  index.addAll(tools.map((tool) => ({ ...tool, words: tool.name.replace(/([a-z])([A-Z])/g, '$1 $2') })));
  return index;
}

const stopWords = new Set(eng);
const engines = {
  'plain BM25': baseline(),
  'stemmed BM25': baseline((term) => (stopWords.has(term.toLowerCase()) ? null : stemmer(term))),
  'Toolbay, lexical': createToolSearch(tools),
  ...(!values.lexical && { 'Toolbay, hybrid': createToolSearch(tools, { embed: 'local', allowDownload: true }) }),
};
console.log(`Recall at 1, 5 and 10, on ${rows.length} ${values.tuning ? 'tuning' : 'report'} queries:`);
for (const [name, engine] of Object.entries(engines)) {
  const ranks = [];
  for (const { Query, Tool } of rows)
    ranks.push((await engine.search(Query, { limit: 10 })).findIndex((found) => found.name === Tool));
  const recall = (limit) => (ranks.filter((rank) => rank >= 0 && rank < limit).length / ranks.length).toFixed(3);
  console.log(`  ${name.padEnd(18)}${[1, 5, 10].map(recall).join('  ')}`);
}
