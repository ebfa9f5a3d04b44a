import { availableParallelism, cpus } from 'node:os';
import { pinned } from './install.mjs';

const isPeer = ({ name }) => name !== 'toolbay' && name !== 'floor';
const figure = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 }).format;

export function describeRun({ rounds, seconds }) {
  const packages = Object.entries(pinned).map(([name, version]) => `${name} ${version}`);
  return {
    machine: `Node ${process.versions.node} on ${process.platform} ${process.arch}, ${availableParallelism()} cores of ${cpus()[0]?.model}`,
    packages: packages.join(', '),
    method: `Median of ${rounds} × ${seconds} s. A ratio above 1 is better than the best peer.`,
  };
}

function median(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Adds medians, and ratios against the best peer. A client that failed in any round gets neither. */
export function summarize({ name, unit, better }, outcomes) {
  const advantage = (a, b) => (better === 'higher' ? a.median / b.median : b.median / a.median);
  const clients = Object.entries(outcomes).map(([name, { samples, error }]) =>
    error ? { name, error } : { name, median: median(samples), samples },
  );
  const measured = clients.filter(({ error }) => !error);
  const [best] = measured.filter(isPeer).sort((a, b) => advantage(b, a) - 1);
  if (best) for (const client of measured) client.ratio = advantage(client, best);
  return { name, unit, better, bestPeer: best?.name, clients };
}

export function formatRow({ name, unit, better, bestPeer, clients }) {
  const lines = clients.map(({ name, median, samples, ratio, error }) => {
    if (error) return `  ${name.padEnd(12)}FAILED\n${error.replace(/^/gm, '    ')}`;
    const range = `(${figure(Math.min(...samples))} to ${figure(Math.max(...samples))})`;
    const standing = name === bestPeer ? 'best peer' : ratio ? `${ratio.toFixed(2)}×` : '';
    return `  ${name.padEnd(12)}${figure(median).padStart(9)}  ${range.padEnd(22)}${standing}`;
  });
  return `${name}: ${unit}, ${better} is better\n${lines.join('\n')}\n`;
}
