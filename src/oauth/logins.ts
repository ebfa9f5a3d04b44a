import type { StoredOAuthClientInformation, StoredOAuthTokens } from '@modelcontextprotocol/client';
import { remember } from '../collections.js';
import { digestOf } from '../digest.js';
import { ToolbayError } from '../errors.js';
import { isObject, parseJson } from '../json.js';
import type { TokenStore } from './store.js';

/** Everything that one authorization server has issued for one MCP server. */
export interface Login {
  issuer: string;
  client?: StoredOAuthClientInformation;
  redirectUri?: string;
  tokens?: StoredOAuthTokens;
  /** When to renew the access token, in milliseconds since 1970. */
  renewAt?: number;
  /** What was asked for, which the server need not have granted. */
  scope?: string;
  resourceMetadataUrl?: string;
  revocationEndpoint?: string;
  /** A private JWK. */
  dpopKey?: object;
}

/** What is known of a server before its metadata is read. */
interface Pointer {
  issuer?: string;
  /** A scope that the server has demanded since the last login. */
  wantedScope?: string;
}

const queues = new WeakMap<TokenStore, Map<string, Promise<unknown>>>();

/** One server's records in a store. */
export class Logins {
  readonly #store: TokenStore;
  readonly #subject: string;
  /** What the store failed to take. A rotated refresh token exists nowhere else. */
  #unsaved?: Login;

  constructor(store: TokenStore, url: URL, clientId = '') {
    this.#store = store;
    // The query can name a tenant, and can hold a secret.
    const query = url.search && digestOf(url.search);
    this.#subject = `${url.origin}${url.pathname} ${query} ${clientId}`.trim();
  }

  async pointer(): Promise<Pointer> {
    return (await this.#read<Pointer>(`server ${this.#subject}`)) ?? {};
  }

  async current(): Promise<Login | undefined> {
    if (this.#unsaved) return this.#unsaved;
    const { issuer } = await this.pointer();
    return issuer === undefined ? undefined : this.#read<Login>(this.#keyOf(issuer));
  }

  async save(login: Login): Promise<void> {
    this.#unsaved = login;
    await this.#write(this.#keyOf(login.issuer), login);
    const { issuer, wantedScope } = await this.pointer();
    if (issuer !== login.issuer || wantedScope) await this.#write(`server ${this.#subject}`, { issuer: login.issuer });
    if (issuer !== undefined && issuer !== login.issuer) await this.#store.delete(this.#keyOf(issuer));
    this.#unsaved = undefined;
  }

  async want(wantedScope: string | undefined): Promise<void> {
    await this.#write(`server ${this.#subject}`, { ...(await this.pointer()), wantedScope });
  }

  async forget(): Promise<void> {
    const { issuer } = await this.pointer();
    if (issuer !== undefined) await this.#store.delete(this.#keyOf(issuer));
    await this.#store.delete(`server ${this.#subject}`);
  }

  /** Runs `work` alone: among this process's clients of the store, and among processes where the store can lock. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const [store, key] = [this.#store, `server ${this.#subject}`];
    const queue = remember(queues, store, () => new Map<string, Promise<unknown>>());
    const done = (queue.get(key) ?? Promise.resolve()).then(() => (store.lock ? store.lock(key, work) : work()));
    const turn: Promise<unknown> = done.catch(() => {}).then(() => queue.get(key) === turn && queue.delete(key));
    queue.set(key, turn);
    return done;
  }

  #keyOf(issuer: string): string {
    return `login ${issuer} ${this.#subject}`;
  }

  /** A damaged record counts as none, so that a new login can replace it. */
  async #read<Record>(key: string): Promise<Record | undefined> {
    const record = parseJson((await this.#store.get(key)) ?? '');
    if (!isObject(record)) return undefined;
    if (record.version !== 1)
      throw new ToolbayError('CONFIG', 'The saved login was written by a newer Toolbay. Upgrade.');
    return record as Record;
  }

  async #write(key: string, record: object): Promise<void> {
    await this.#store.set(key, JSON.stringify({ version: 1, ...record }));
  }
}
