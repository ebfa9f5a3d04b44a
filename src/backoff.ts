const FIRST_MS = 100;
const LONGEST_MS = 30_000;

/** How long to wait after this many failures in a row: not at all, then a tenth of a second, doubling. */
export function backoffMs(failures: number): number {
  return failures === 0 ? 0 : Math.min(FIRST_MS * 2 ** (failures - 1), LONGEST_MS);
}
