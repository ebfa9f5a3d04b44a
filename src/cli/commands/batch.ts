import { createReadStream, createWriteStream, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Agent, AgentEvent } from '../../agent/index.js';
import { ToolbayError } from '../../errors.js';
import type { JsonObject } from '../../json.js';
import { lock } from '../../storage/files.js';
import { isReadOnly } from '../../tool.js';
import { approvals } from '../agent/approvals.js';
import { answerQuestion, reportAsJson } from '../agent/report.js';
import { agentFor, outputSchemaOf, requireModel, withModel } from '../agent/setup.js';
import { type Id, type Item, readItems } from '../batch/items.js';
import { Results } from '../batch/results.js';
import { EXIT, type ExitCode, usageError } from '../failure.js';
import type { Flags } from '../flags.js';
import { exitSignal, onExit } from '../lifetime.js';
import { printNote } from '../output.js';
import { ProgressBar } from '../progress.js';
import { nothingUsable, openServers } from '../servers.js';
import { readSetup } from '../setup.js';

/** A little longer than the lock of a killed run lasts. */
const LOCK_WAIT_MS = 8000;
/** Failures that no later item would escape. */
const HOPELESS = /API key|no credit|cannot be reached|needs a download/;
const HOPELESS_IN_A_ROW = 20;

export async function run([input = '']: string[], given: Flags): Promise<ExitCode> {
  const outputPath = checkedOutput(input, given.output);
  const setup = await readSetup(given);
  const flags = await withModel(given, setup);
  requireModel(flags);
  if (Object.keys(setup.mcpServers).length === 0) throw nothingUsable(setup);
  const output = await outputSchemaOf(flags);
  const path = await asFile(input);
  onExit(await lock(outputPath, LOCK_WAIT_MS));
  const results = new Results(outputPath);
  await results.read();
  const tally = await survey(readItems(path, input), results, input);

  const { client, reportFailures } = await openServers(flags, { setup });
  const agent = agentFor(client, flags, approvals(flags));
  // Every item should see the same tools, so a slow server is waited for.
  const starting = client.servers().filter(({ state }) => state === 'idle' && tally.done < tally.total);
  await Promise.allSettled(starting.map(({ name }) => client.listTools({ server: name })));
  if (tally.done < tally.total) await client.listTools();
  reportFailures();
  await results.open();

  const bar = new ProgressBar();
  const items = readItems(path, input);
  const skipped = tally.done;
  let hopeless: { count: number; error?: unknown } = { count: 0 };
  const work = async (): Promise<void> => {
    for (let next = await items.next(); !next.done && hopeless.count < HOPELESS_IN_A_ROW; next = await items.next()) {
      if (results.settled.has(next.value.id)) continue;
      const outcome = await answer(next.value, agent, results, output);
      // An item that Ctrl-C stopped gets no line; the journal has it if it wrote.
      if (exitSignal.aborted && outcome.error) return;
      results.add(next.value, outcome.line);
      hopeless = HOPELESS.test(String(outcome.error))
        ? { count: hopeless.count + 1, error: outcome.error }
        : { count: 0 };
      tally.failed += outcome.error ? 1 : 0;
      bar.draw(++tally.done, tally.total, `${tally.done} of ${tally.total}, ${tally.failed} failed`);
    }
  };
  await Promise.all(Array.from({ length: Math.min(flags.concurrency ?? 4, tally.total) }, work)).finally(() =>
    bar.clear(),
  );
  exitSignal.throwIfAborted();
  results.finish();
  printNote(
    `${tally.done - tally.failed} of ${tally.total} answered (${skipped} from before), ${tally.failed} failed: ${outputPath}`,
  );
  if (hopeless.count >= HOPELESS_IN_A_ROW) throw hopeless.error;
  return tally.failed > 0 ? EXIT.failed : EXIT.done;
}

async function answer(
  item: Item,
  agent: Agent,
  results: Results,
  output?: JsonObject,
): Promise<{ line: object; error?: unknown }> {
  const refusal = (error: ToolbayError, more?: object): { line: object; error: unknown } => ({
    line: { error: { code: error.code, message: error.message }, ...more },
    error,
  });
  if (results.interrupted.has(item.id)) {
    const message =
      'A run was cut off after this item began a write, so it was not repeated. Check its effect; delete this line to run it again.';
    return refusal(new ToolbayError('OUTCOME_UNKNOWN', message), { wrote: true });
  }
  if (item.problem) return refusal(usageError(item.problem));
  let wrote = false;
  const onEvent = (event: AgentEvent): void => {
    if (event.type !== 'tool-start' || wrote || isReadOnly(event.call.tool)) return;
    results.noteWrite(item.id);
    wrote = true;
  };
  const report = await answerQuestion(agent, item.prompt, { signal: exitSignal, onEvent, output });
  return { line: { ...reportAsJson(report), ...(wrote && report.error ? { wrote } : {}) }, error: report.error };
}

/** Reads the whole input before anything runs, and refuses what would make the output ambiguous. */
async function survey(
  items: AsyncIterable<Item>,
  { settled }: Results,
  input: string,
): Promise<{ total: number; done: number; failed: number }> {
  const lines = new Map<Id, number>();
  const tally = { total: 0, done: 0, failed: 0 };
  for await (const { id, line, promptHash } of items) {
    const where = `${input}:${line}: the id ${JSON.stringify(id)}`;
    if (lines.has(id)) throw usageError(`${where} is also on line ${lines.get(id)}. Give each item its own.`);
    lines.set(id, line);
    const earlier = settled.get(id);
    if (earlier && earlier.promptHash !== promptHash)
      throw usageError(
        `${where} was answered for another prompt. Delete its line from the output, or choose another --output.`,
      );
    tally.total++;
    tally.done += earlier ? 1 : 0;
    tally.failed += earlier?.failed ? 1 : 0;
  }
  if (tally.total === 0) throw usageError(`${input} has no items. Put one prompt, or one JSON object, on each line.`);
  return tally;
}

function checkedOutput(input: string, output: string | undefined): string {
  const found = output ? statSync(output, { throwIfNoEntry: false }) : undefined;
  if (!output || output === '-' || found?.isFile() === false)
    throw usageError('Name the file for the answers with --output. A later run goes on from it.');
  const source = statSync(input, { throwIfNoEntry: false });
  if (found && found.ino === source?.ino && found.dev === source.dev)
    throw usageError('The output would overwrite the input. Choose another --output.');
  return found ? realpathSync(output) : output;
}

/** The input is read twice, which a pipe does not allow. */
async function asFile(input: string): Promise<string> {
  if (input !== '-' && !statSync(input, { throwIfNoEntry: false })?.isFIFO()) return input;
  const folder = mkdtempSync(join(tmpdir(), 'toolbay-'));
  onExit(() => rmSync(folder, { recursive: true }));
  await pipeline(input === '-' ? process.stdin : createReadStream(input), createWriteStream(join(folder, 'input')));
  return join(folder, 'input');
}
