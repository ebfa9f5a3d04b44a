import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { demoServerFactory } from './server.js';

export { serveDemoOverHttp } from './http.js';

/** Serves the demo on this process's stdin and stdout, until stdin ends. */
export function serveDemoOverStdio(): void {
  serveStdio(demoServerFactory());
}
