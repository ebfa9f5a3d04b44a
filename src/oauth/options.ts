import type { TokenStore } from './store.js';

export interface LoginRequest {
  server: string;
  /** The page on which the user logs in. Always a web URL. */
  url: URL;
  /** Aborts once the login is over, however it ended. */
  signal: AbortSignal;
}

/** What a signed assertion is wanted for. */
export interface AssertionRequest {
  issuer: string;
  resource: string;
  scope?: string;
}

export interface OAuthOptions {
  /**
   * Gets a person to the login page, such as with `openBrowser`. Toolbay waits for the redirect on a loopback port;
   * return the URL that the browser ended on if it cannot get there. Without this, a needed login is `AUTH_REQUIRED`.
   */
  onLogin?: (request: LoginRequest) => string | URL | undefined | Promise<string | URL | undefined> | Promise<void>;
  /** Ends the `AUTH_REQUIRED` message, to tell your users how to log in. */
  loginHint?: string;
  /** One store is one user. @default a person's tokens go to the user's files, and a service's stay in memory */
  store?: TokenStore;

  /** Without one, Toolbay uses `clientMetadataUrl` where the server takes it, or else registers itself. */
  clientId?: string;
  clientSecret?: string;
  /** Proves the client's identity with a signed JWT instead of a secret. The key is PKCS #8 PEM, or a JWK. */
  privateKey?: { key: string | Record<string, unknown>; algorithm: string };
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
  /** Logs in with a JWT bearer grant: a workload's identity token, or what `enterpriseAssertion` gets. */
  assertion?: string | ((request: AssertionRequest) => string | Promise<string>);
  /** Binds the tokens to a key, which is kept with them. */
  dpop?: boolean;
}

export function isService({ grant, assertion }: OAuthOptions): boolean {
  return grant === 'client_credentials' || assertion !== undefined;
}
