import type { ServerEntry } from '../client/index.js';

/** How to log in to a server. Pass it to `oauth` from `toolbay/oauth`. */
export interface LoginSettings {
  clientId?: string;
  clientSecret?: string;
  clientMetadataUrl?: string;
  issuer?: string;
  scope?: string;
  resource?: string | false;
  redirectUri?: string;
  grant?: 'authorization_code' | 'client_credentials';
  dpop?: boolean;
}

/** What a file can say of a server that `createClient` leaves to its caller. */
export interface CommandSettings {
  /** `false` turns logging in off. */
  oauth?: LoginSettings | false;
  /** The CLI keeps the connection between commands. */
  keepAlive?: boolean;
}

export type ConfigEntry = ServerEntry & CommandSettings;
