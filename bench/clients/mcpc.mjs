import { fileURLToPath } from 'node:url';

/** It calls tools only through a session that is kept alive. */
export function commands(config) {
  const program = fileURLToPath(new URL('../node_modules/.bin/mcpc', import.meta.url));
  return {
    before: [program, 'connect', `${config}:s0`, '@bench'],
    call: (text) => [program, '@bench', 'tools-call', 'echo', `text:=${text}`],
    after: [program, '@bench', 'close'],
  };
}
