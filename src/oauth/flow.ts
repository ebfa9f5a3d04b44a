// One run of the official client's `auth`, with the provider that it asks for.
import {
  auth,
  createPrivateKeyJwtAuth,
  type DpopSession,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import type { AuthContext } from '../connection/entry.js';
import type { Fetch } from '../transport/exchange.js';
import { createDpopKey, dpopSessionOf } from './dpop.js';
import type { Login } from './logins.js';
import { isService, type OAuthOptions } from './options.js';

const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer';
const LONGEST_MARGIN_S = 60;

export interface Party {
  context: AuthContext;
  options: OAuthOptions;
  fetch: Fetch;
}

/** What a server's refusal asked for. */
export interface Challenge {
  scope?: string;
  resourceMetadataUrl?: string;
}

export function challengeIn(response: Response): Challenge & { error?: string } {
  const { resourceMetadataUrl, scope, error } = extractWWWAuthenticateParams(response);
  return { resourceMetadataUrl: resourceMetadataUrl?.href, scope, error };
}

export class Flow {
  /** Changes as the flow goes on. It starts afresh if the server has moved to another issuer. */
  login: Login;
  discovery?: OAuthDiscoveryState;
  /** Set where the flow has come to need a person. */
  authorizationUrl?: URL;
  readonly #party: Party;
  readonly #challenge: Challenge;
  /** Given only where a person is there to log in. */
  readonly #interaction?: { redirectUri: string; state: string };
  #verifier = '';
  #dpop?: Promise<DpopSession>;
  #hasAsserted = false;

  constructor(
    party: Party,
    known: Login | undefined,
    challenge: Challenge,
    interaction?: { redirectUri: string; state: string },
  ) {
    [this.#party, this.#challenge, this.#interaction] = [party, challenge, interaction];
    this.login = { issuer: '', ...known };
    // A registration names its redirect address.
    if (interaction && interaction.redirectUri !== known?.redirectUri) this.login.client = undefined;
  }

  /** True once there are new tokens. */
  async run(answer?: { code: string; iss?: string }): Promise<boolean> {
    const { context } = this.#party;
    const { scope, resourceMetadataUrl = this.login.resourceMetadataUrl } = this.#challenge;
    const outcome = await auth(this.#provider(), {
      serverUrl: context.url.origin + context.url.pathname,
      resourceMetadataUrl: resourceMetadataUrl ? new URL(resourceMetadataUrl) : undefined,
      scope,
      authorizationCode: answer?.code,
      iss: answer?.iss,
      forceReauthorization: this.#interaction !== undefined,
      fetchFn: (url, init) => {
        if (init?.body instanceof URLSearchParams) this.#applyResource(init.body);
        return this.#party.fetch(url, init);
      },
    });
    return outcome === 'AUTHORIZED';
  }

  #provider(): OAuthClientProvider {
    const { options, context } = this.#party;
    const { clientId = '', privateKey } = options;
    const redirectUrl = isService(options) ? undefined : (this.#interaction?.redirectUri ?? this.login.redirectUri);
    const serviceGrant = options.assertion ? JWT_BEARER : 'client_credentials';
    return {
      redirectUrl,
      clientMetadataUrl: options.clientMetadataUrl,
      clientMetadata: {
        client_name: 'Toolbay',
        redirect_uris: redirectUrl ? [redirectUrl] : [],
        grant_types: redirectUrl ? ['authorization_code', 'refresh_token'] : [serviceGrant],
        ...(redirectUrl && { response_types: ['code'], token_endpoint_auth_method: this.#authMethod() }),
      },
      sdkLogger: {},
      state: () => this.#interaction?.state ?? '',
      discoveryState: () => this.discovery,
      saveDiscoveryState: (discovery) => this.discovered(discovery),
      clientInformation: () => this.#client(),
      saveClientInformation: (client) => {
        context.hide(client.client_secret ?? '');
        this.login.client = client;
      },
      tokens: () => this.login.tokens,
      saveTokens: (tokens) => this.#keep(tokens, redirectUrl),
      scopeForRefresh: ({ scope }) => scope,
      invalidateCredentials: (what) => {
        if (what === 'client') this.login.client = undefined;
        this.login.tokens = undefined;
      },
      saveCodeVerifier: (verifier) => {
        this.#verifier = verifier;
      },
      codeVerifier: () => this.#verifier,
      redirectToAuthorization: (url) => {
        this.#applyResource(url.searchParams);
        this.login.scope = url.searchParams.get('scope') ?? undefined;
        this.authorizationUrl = url;
      },
      prepareTokenRequest: (scope) => (isService(options) ? this.#serviceRequest(serviceGrant, scope) : undefined),
      addClientAuthentication:
        privateKey &&
        createPrivateKeyJwtAuth({
          issuer: clientId,
          subject: clientId,
          privateKey: privateKey.key,
          alg: privateKey.algorithm,
        }),
      dpop: () => {
        if (!options.dpop) return undefined;
        this.login.dpopKey ??= createDpopKey();
        this.#dpop ??= dpopSessionOf({ ...this.login.dpopKey });
        return this.#dpop;
      },
    };
  }

  /** A program on a user's computer can keep no secret, and asks for none where the server allows that. */
  #authMethod(): string | undefined {
    return this.discovery?.authorizationServerMetadata?.token_endpoint_auth_methods_supported?.includes('none')
      ? 'none'
      : undefined;
  }

  discovered(discovery: OAuthDiscoveryState): void {
    const { options, context } = this.#party;
    const issuer = discovery.authorizationServerMetadata?.issuer ?? discovery.authorizationServerUrl;
    const expected = options.issuer ?? (options.clientId && this.login.issuer);
    if (expected && expected.replace(/\/$/, '') !== issuer.replace(/\/$/, '')) {
      const advice = 'If that is right, log out, and give it a client id for the new one.';
      throw context.error('AUTH_REQUIRED', `now logs in through ${issuer}, not ${expected}. ${advice}`);
    }
    if (issuer !== this.login.issuer) this.login = { issuer };
    this.discovery = discovery;
  }

  #client(): StoredOAuthClientInformation | undefined {
    const { options, context } = this.#party;
    const { issuer, client } = this.login;
    if (options.clientId) return { client_id: options.clientId, client_secret: options.clientSecret, issuer };
    const secretEndsAt = Number(client?.client_secret_expires_at) * 1000;
    if (client && !(secretEndsAt > 0 && secretEndsAt < Date.now())) return client;
    // Nothing is registered for a login that nobody is there to finish.
    if (!this.#interaction && !isService(options)) throw new NeedsPerson();
    const metadata = this.discovery?.authorizationServerMetadata;
    const takesDocument = options.clientMetadataUrl && metadata?.client_id_metadata_document_supported;
    if (!metadata || metadata.registration_endpoint || takesDocument) return undefined;
    throw context.error(
      'AUTH_REQUIRED',
      `needs a client id, since ${issuer} lets no client register itself. Get one there, and set "clientId".`,
    );
  }

  async #serviceRequest(grant: string, scope?: string): Promise<URLSearchParams> {
    const { options, context } = this.#party;
    const params = new URLSearchParams({ grant_type: grant, ...(scope && { scope }) });
    this.login.scope = scope;
    if (options.assertion === undefined) return params;
    // The official client tries again after a refusal, but the same assertion would fare no better.
    if (this.#hasAsserted) throw new Error('the assertion was refused');
    this.#hasAsserted = true;
    const request = {
      issuer: this.login.issuer,
      resource: this.discovery?.resourceMetadata?.resource ?? context.url.href,
      scope,
    };
    const assertion = typeof options.assertion === 'string' ? options.assertion : await options.assertion(request);
    context.hide(assertion);
    params.set('assertion', assertion);
    return params;
  }

  #applyResource(params: URLSearchParams): void {
    const { resource } = this.#party.options;
    if (resource === false) params.delete('resource');
    else if (resource) params.set('resource', resource);
  }

  #keep(tokens: StoredOAuthTokens, redirectUri?: string): void {
    const lifetime = tokens.expires_in;
    const metadata = this.discovery?.authorizationServerMetadata;
    Object.assign(this.login, {
      tokens: { ...tokens, scope: tokens.scope ?? (this.#interaction ? undefined : this.login.tokens?.scope) },
      renewAt: lifetime ? Date.now() + (lifetime - Math.min(LONGEST_MARGIN_S, lifetime / 10)) * 1000 : undefined,
      redirectUri,
      resourceMetadataUrl: this.discovery?.resourceMetadataUrl,
      revocationEndpoint: metadata && 'revocation_endpoint' in metadata ? metadata.revocation_endpoint : undefined,
    });
  }
}

export class NeedsPerson extends Error {}
