// What the layers above need to know of a client.
export type { Auth, AuthContext, LocalServer, RemoteServer, ServerEntry } from '../connection/entry.js';
export type { ServerStatus } from '../connection/status.js';
