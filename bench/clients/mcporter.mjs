import { fileURLToPath } from 'node:url';

export function commands(config, keepAlive) {
  const start = [fileURLToPath(new URL('../node_modules/.bin/mcporter', import.meta.url)), '--config', config];
  return {
    entry: keepAlive && { lifecycle: 'keep-alive' },
    call: (text) => [...start, 'call', 's0.echo', `text=${text}`],
    list: () => [...start, 'list'],
    after: keepAlive && [...start, 'daemon', 'stop'],
  };
}
