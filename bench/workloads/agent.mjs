import { fork } from 'node:child_process';
import { once } from 'node:events';
import { medianOver } from './repeat.mjs';

const STEPS = 50;

/** This process's CPU time for one step of a conversation. The model and the server are other processes. */
export async function measure({ connectAgent }, { target, count, seconds }) {
  const model = fork(new URL('../servers/model.mjs', import.meta.url), [STEPS, count]);
  const agent = await connectAgent(target, (await once(model, 'message'))[0]);
  return medianOver(seconds, async () => {
    const before = process.cpuUsage();
    const answer = await agent.run('Count.');
    const { user, system } = process.cpuUsage(before);
    if (answer !== 'Done.') throw new Error(`A wrong answer: ${answer}`);
    return (user + system) / 1000 / STEPS;
  }).finally(() => agent.close());
}
