import {
  computeScopeUnion,
  type DpopSession,
  isDpopNonceChallenge,
  isStrictScopeSuperset,
} from '@modelcontextprotocol/client';
import type { AuthContext } from '../connection/entry.js';
import { messageOf, ToolbayError } from '../errors.js';
import type { Credentials } from '../transport/credentials.js';
import { dpopSessionOf } from './dpop.js';
import { type Challenge, challengeIn, Flow, NeedsPerson, type Party } from './flow.js';
import { guardedFetch } from './guarded-fetch.js';
import type { Login, Logins } from './logins.js';
import { isService, type OAuthOptions } from './options.js';
import { logInWithPerson } from './person.js';

/** Enough for a stale token, a refresh, a nonce and a wider scope in a row. */
const MOST_REFUSALS = 4;
/** A token that is refused this soon after it was issued will not be mended by another. */
const JUST_ISSUED_MS = 5000;

/** Keeps one server's tokens fresh. All requests share one renewal, and all processes one refresh. */
export class Keeper implements Credentials {
  readonly #party: Party;
  readonly #logins: Logins;
  #login?: Login;
  #dpop?: DpopSession;
  #issuedAt = -Infinity;
  #renewing?: Promise<void>;
  #storing?: Promise<unknown>;

  constructor(context: AuthContext, options: OAuthOptions, logins: Logins) {
    this.#party = { context, options, fetch: guardedFetch(context, [options.issuer]) };
    this.#logins = logins;
    context.hide(options.clientSecret ?? '');
  }

  async sign({ method, url }: { method: string; url: URL }): Promise<Record<string, string>> {
    if (!this.#login?.tokens) await this.#adopt(await this.#logins.current());
    const { renewAt = Infinity } = this.#login ?? {};
    if (Date.now() >= renewAt && method !== 'DELETE') {
      // The old token may still be taken. If it is not, the refusal leads here again, and the failure is reported.
      await this.#shared(() => this.#renewAlone(this.#login?.tokens?.access_token, {})).catch(() => {});
      if (this.#login?.renewAt === renewAt) this.#login = { ...this.#login, renewAt: undefined };
    }
    const { access_token: accessToken, token_type: type } = this.#login?.tokens ?? {};
    if (!accessToken) return {};
    if (!this.#dpop || type?.toLowerCase() !== 'dpop') return { authorization: `Bearer ${accessToken}` };
    return {
      authorization: `DPoP ${accessToken}`,
      dpop: await this.#dpop.buildProof({ htm: method, htu: url, accessToken }),
    };
  }

  onNonce(nonce: string, url: URL): void {
    this.#dpop?.rememberNonce(url, nonce);
  }

  async recover(response: Response, signed: Record<string, string>, refusals: number): Promise<boolean> {
    if (refusals > MOST_REFUSALS) return false;
    if (this.#dpop && isDpopNonceChallenge(response)) return true;
    const { error, scope, resourceMetadataUrl } = challengeIn(response);
    const needsScope = response.status === 403 && error === 'insufficient_scope';
    if (response.status === 403 && !needsScope) return false;

    await this.#renewing?.catch(() => {});
    const refused = signed.authorization?.split(' ')[1];
    const login = this.#login;
    if (refused !== login?.tokens?.access_token) return true;
    const asked = computeScopeUnion(login?.scope, login?.tokens?.scope);
    const isFruitless = needsScope
      ? !isStrictScopeSuperset(computeScopeUnion(asked, scope), asked)
      : refusals > 1 && performance.now() - this.#issuedAt < JUST_ISSUED_MS;
    if (isFruitless && refused) return false;

    const wanted = computeScopeUnion(this.#party.options.scope, needsScope ? asked : undefined, scope);
    const challenge = { scope: wanted, resourceMetadataUrl };
    await this.#shared(async () => {
      if (!(await this.#renewAlone(refused, challenge, needsScope))) await this.logIn(challenge, needsScope);
    });
    return true;
  }

  settled(): Promise<unknown> {
    return Promise.allSettled([this.#storing]);
  }

  /** Logs in afresh, whatever tokens there are. */
  async logIn(challenge: Challenge, needsScope = false): Promise<void> {
    const { context, options } = this.#party;
    if (isService(options))
      return void (await this.#renewAlone((await this.#logins.current())?.tokens?.access_token, challenge));
    if (!options.onLogin) {
      if (needsScope) await this.#exclusively(() => this.#logins.want(challenge.scope));
      const hint = options.loginAdvice ?? 'Give oauth() an onLogin, or call login() first.';
      throw context.error(
        'AUTH_REQUIRED',
        `needs a login${needsScope ? ` with the scope "${challenge.scope}"` : ''}. ${hint}`,
      );
    }
    const scope = computeScopeUnion(options.scope, challenge.scope, (await this.#logins.pointer()).wantedScope);
    const known = await this.#logins.current();
    const login = await context
      .whilePaused(() => logInWithPerson(this.#party, known, { ...challenge, scope }))
      .catch(this.#fail);
    await this.#exclusively(() => this.#keep(login));
  }

  #shared(renew: () => Promise<unknown>): Promise<void> {
    this.#renewing ??= renew()
      .then(() => {})
      .finally(() => {
        this.#renewing = undefined;
      });
    return this.#renewing;
  }

  /** Gets new tokens with no person: from another process, by a refresh, or by a service's grant. False if it cannot. */
  #renewAlone(refused: string | undefined, challenge: Challenge, needsScope = false): Promise<boolean> {
    const { context, options } = this.#party;
    if (!refused && !isService(options)) return Promise.resolve(false);
    return this.#exclusively(async () => {
      const stored = await this.#logins.current();
      const isOthersWork =
        stored?.tokens && stored.tokens.access_token !== refused && Date.now() < (stored.renewAt ?? Infinity);
      if (isOthersWork) return this.#adopt(stored).then(() => true);
      // A refresh cannot widen the scope.
      if (!isService(options) && (needsScope || !stored?.tokens?.refresh_token)) return false;

      const flow = new Flow(this.#party, stored, challenge);
      if (await flow.run().catch((error: unknown) => (error instanceof NeedsPerson ? false : this.#fail(error)))) {
        return this.#keep(flow.login).then(() => true);
      }
      if (flow.login.tokens)
        throw context.error(
          'CONNECT',
          `could not have its login refreshed by ${flow.login.issuer}. Try again later, or log in anew.`,
        );
      // Under the lock, these are the very tokens that were refused.
      await this.#keep(flow.login);
      return false;
    });
  }

  #exclusively<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#logins.exclusively(work);
    this.#storing = done;
    return done;
  }

  async #keep(login: Login): Promise<void> {
    this.#issuedAt = performance.now();
    await this.#adopt(login);
    // A configured secret stays where the user keeps it.
    const { context, options } = this.#party;
    await this.#logins.save(options.clientId ? { ...login, client: undefined } : login).catch((error: unknown) => {
      throw context.error('CONFIG', `has a new login that could not be saved: ${messageOf(error)}`, error);
    });
  }

  async #adopt(login: Login | undefined): Promise<void> {
    const { dpopKey, tokens, client } = login ?? {};
    for (const secret of [
      tokens?.access_token,
      tokens?.refresh_token,
      this.#party.options.clientSecret ?? client?.client_secret,
    ])
      this.#party.context.hide(secret ?? '');
    const isSameKey = JSON.stringify(dpopKey) === JSON.stringify(this.#login?.dpopKey);
    if (!isSameKey) this.#dpop = dpopKey && (await dpopSessionOf({ ...dpopKey }));
    this.#login = login;
  }

  readonly #fail = (error: unknown): never => {
    const root = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    if (root instanceof ToolbayError) throw root;
    if (error instanceof ToolbayError) throw error;
    const isNetwork = error instanceof TypeError || (error instanceof Error && error.name === 'TimeoutError');
    throw this.#party.context.error(
      isNetwork ? 'CONNECT' : 'AUTH_REQUIRED',
      `could not be logged in to: ${messageOf(root)}`,
      error,
    );
  };
}
