import { askDaemons } from '../../daemon/remote-client.js';
import { usageError } from '../failure.js';
import type { Flags } from '../flags.js';
import { onExit } from '../lifetime.js';
import { printList, printNote } from '../output.js';
import { renderServers } from '../render-lists.js';

export async function run([action]: string[], flags: Flags): Promise<void> {
  if (action === 'status')
    return printList(await askDaemons('status'), renderServers, 'servers kept alive', flags.json);
  if (action === 'stop')
    return printNote(`Stopped ${(await askDaemons('stop')).map(({ name }) => name).join(', ') || 'nothing'}.`);
  if (action !== 'run') throw usageError('Say "toolbay daemon status" or "toolbay daemon stop".');
  const [{ serve }, { targetOf }] = await Promise.all([import('../../daemon/serve.js'), import('../own-client.js')]);
  await serve(targetOf, onExit);
}
