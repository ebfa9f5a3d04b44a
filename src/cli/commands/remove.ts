import { didYouMean } from '../../suggest.js';
import { editChosenConfig } from '../edited-file.js';
import { usageError } from '../failure.js';
import type { Flags } from '../flags.js';
import { printNote } from '../output.js';

export async function run(unwanted: string[], flags: Flags): Promise<void> {
  const file = await editChosenConfig(flags, (names) => {
    const missing = unwanted.find((name) => !names.includes(name));
    if (missing === undefined) return Object.fromEntries(unwanted.map((name) => [name, undefined]));
    const advice =
      didYouMean(missing, names) || ' "toolbay servers" shows where each is; name that file with --config.';
    throw usageError(`There is no server "${missing}" in that config.${advice}`);
  });
  printNote(`Removed ${unwanted.join(', ')} from ${file}.`);
}
