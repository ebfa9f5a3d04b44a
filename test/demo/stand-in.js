import { once } from 'node:events';
import { createServer } from 'node:http';

/** A web server on loopback that `respond(url, response)` drives. */
export async function startStandIn(respond) {
  const server = createServer((request, response) => respond(new URL(request.url, origin), response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { origin, close };
}

/** An origin on loopback that nothing listens on. */
export async function closedOrigin() {
  const { origin, close } = await startStandIn(() => {});
  await close();
  return origin;
}
