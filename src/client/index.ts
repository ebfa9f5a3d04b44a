// What the layers above need to know of a client.
export type { Auth, AuthContext, LocalServer, RemoteServer, ServerEntry, ServerSettings } from '../connection/entry.js';
export type { RequestOptions } from '../connection/options.js';
export type { ServerStatus } from '../connection/status.js';
export type { Client } from './api.js';
