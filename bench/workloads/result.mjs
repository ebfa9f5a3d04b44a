import { medianOver, timed } from './repeat.mjs';

const LINE = 'A line of a long report, with "quotes" and a comma, 64 bytes....\n';
const TIMES = Math.round(8e6 / LINE.length);

export async function measure({ connect }, { target, seconds }) {
  const client = await connect(target);
  const expected = LINE.repeat(TIMES);
  await client.listTools();
  const once = () =>
    timed(
      () => client.callTool('echo', { text: LINE, times: TIMES }),
      (text) => text === expected,
    );
  return medianOver(seconds, once).finally(() => client.close());
}
