import { medianOver, timed } from './repeat.mjs';

/** From a new client to the first answer: connecting, listing and one call. */
export function measure({ connect }, { target, count, seconds }) {
  return medianOver(seconds, async () => {
    let client;
    const work = async () => {
      client = await connect(target);
      return [(await client.listTools()).length, await client.callTool('echo', { text: 'first' })].join();
    };
    return timed(work, (answer) => answer === `${count},first`).finally(() => client?.close());
  });
}
