// The part of a login that a person does, in a browser.
import { randomBytes } from 'node:crypto';
import { discoverOAuthServerInfo, validateAuthorizationResponseIssuer } from '@modelcontextprotocol/client';
import { untilAborted } from '../abort.js';
import { webPage } from './browser.js';
import { listenForRedirect } from './callback.js';
import { type Challenge, Flow, type Party } from './flow.js';
import type { Login } from './logins.js';

const LOGIN_LIMIT_MS = 600_000;

export async function logInWithPerson(party: Party, known: Login | undefined, challenge: Challenge): Promise<Login> {
  const { context, options } = party;
  const state = randomBytes(24).toString('base64url');
  const callback = await listenForRedirect(state, options.redirectUri, known?.redirectUri);
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(new Error('nobody finished it in ten minutes')), LOGIN_LIMIT_MS);
  try {
    const flow = new Flow(party, known, challenge, { redirectUri: callback.redirectUri, state });
    const resourceMetadataUrl = challenge.resourceMetadataUrl ?? known?.resourceMetadataUrl;
    // Read first, since what to register depends on it.
    const found = await discoverOAuthServerInfo(context.url.origin + context.url.pathname, {
      resourceMetadataUrl: resourceMetadataUrl ? new URL(resourceMetadataUrl) : undefined,
      fetchFn: party.fetch,
    });
    flow.discovered({ ...found, resourceMetadataUrl });
    const metadata = found.authorizationServerMetadata;
    if (metadata && !metadata.code_challenge_methods_supported?.includes('S256'))
      throw new Error(`${metadata.issuer} does not offer PKCE`);
    await flow.run();
    const url = webPage(flow.authorizationUrl);

    const signal = AbortSignal.any([over.signal, context.signal]);
    const returned = async (): Promise<URLSearchParams> => {
      const ended = await options.onLogin?.({ server: context.server, url, signal });
      return ended ? queryOf(ended) : callback.arrived;
    };
    const params = await untilAborted(signal, () => Promise.race([callback.arrived, returned()]));
    if (params.get('state') !== state) throw new Error('that address is not from this login');
    const iss = params.get('iss') ?? undefined;
    // An error's text is only believed once its sender is known.
    const issParameterSupported = metadata?.authorization_response_iss_parameter_supported === true;
    validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata?.issuer, issParameterSupported });
    const code = params.get('code');
    if (!code) throw new Error(params.get('error_description') ?? params.get('error') ?? 'the redirect has no code');
    context.hide(code);
    await flow.run({ code, iss });
    return flow.login;
  } finally {
    clearTimeout(timer);
    over.abort();
    callback.close();
  }
}

function queryOf(address: string | URL): URLSearchParams {
  return new URLSearchParams(/\?([^#]*)/.exec(String(address).trim())?.[1]);
}
