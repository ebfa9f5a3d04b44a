/** The median of what `once` gives, over as many runs as fit, and at least three. A first run is not counted. */
export async function medianOver(seconds, once) {
  await once(0);
  const samples = [];
  const end = performance.now() + seconds * 1000;
  while (samples.length < 3 || performance.now() < end) samples.push(await once(samples.length + 1));
  return samples.sort((a, b) => a - b)[samples.length >> 1];
}

export async function timed(work, isRight) {
  const start = performance.now();
  const answer = await work();
  const ms = performance.now() - start;
  if (!isRight(answer)) throw new Error(`A wrong answer: ${String(answer).slice(0, 500)}`);
  return ms;
}
