import { usageError } from '../failure.js';
import type { Flags } from '../flags.js';
import { print, printNote } from '../output.js';
import { safeLine } from '../terminal-text.js';
import { SavedConversation, savedConversations } from './saved.js';

const LISTED = 30;

export async function chooseSaved(flags: Flags): Promise<SavedConversation> {
  let id = typeof flags.resume === 'string' ? flags.resume : undefined;
  if (flags.continue && !id) {
    for await (const saved of savedConversations()) {
      if (saved.folder !== process.cwd()) continue;
      id = saved.id;
      break;
    }
    if (!id) throw usageError('No conversation was saved in this folder. "toolbay chat --resume" lists the others.');
  }
  if (!id) return new SavedConversation();
  const saved = await SavedConversation.open(id);
  printNote(
    `Going on with ${saved.id}, after ${saved.messages.filter(({ role }) => role === 'user').length} of your messages.`,
  );
  return saved;
}

export async function listSaved(): Promise<void> {
  let count = 0;
  for await (const { id, changed, title } of savedConversations()) {
    print(`${id}  ${changed.toLocaleString('sv').slice(0, 16)}  ${safeLine(title, 70)}`);
    if (++count === LISTED) break;
  }
  printNote(count > 0 ? 'Pick one with: toolbay chat --resume ID' : 'No conversation is saved.');
}
