/** How to log in to a server, as far as a config file can say it. */
export interface LoginSettings {
  /** Without one, Toolbay uses `clientMetadataUrl` where the server takes it, or else registers itself. */
  clientId?: string;
  clientSecret?: string;
  clientMetadataUrl?: string;
  /** The only authorization server that may get the client's credentials. It may be on a private address. */
  issuer?: string;
  /** Asked for besides what the server names. */
  scope?: string;
  /** Replaces the `resource` that the server advertises. `false` sends none, as some providers need. */
  resource?: string | false;
  /** @default a free port on 127.0.0.1 */
  redirectUri?: string;
  /** `client_credentials` is for a service, with no person. @default 'authorization_code' */
  grant?: 'authorization_code' | 'client_credentials';
  /** Binds the tokens to a key, which is kept with them. */
  dpop?: boolean;
}
