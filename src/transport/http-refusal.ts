import { headerOf, type Reply, responseOf } from './exchange.js';
import { excerpt, TransportFault } from './fault.js';

const KEPT_BYTES = 65_536;
const FORGOTTEN_SESSION = /session|not initiali[sz]ed/i;

/** An error reply as the SDK's redirect and login handling expects it. Only the start of a long body is read. */
export async function toResponse(reply: Reply): Promise<Response> {
  let body = Buffer.alloc(0);
  await reply
    .read((chunk) => {
      body = Buffer.concat([body, chunk]);
      if (body.length > KEPT_BYTES) throw new RangeError('enough');
    })
    // The status alone says enough.
    .catch(() => {});
  return responseOf(reply, body.toString());
}

/**
 * What an HTTP error says about the request.
 * @param inSession Whether the request named a session.
 */
export function refusalFault(reply: Reply, body: string, inSession: boolean): TransportFault {
  const { status } = reply;
  const location = status < 400 ? headerOf(reply, 'location')?.split('?')[0] : undefined;
  if (location) {
    const message = `redirects to ${excerpt(location)}. If that is the right server, use its URL.`;
    return new TransportFault('refused', message, { status });
  }
  const message = `answered HTTP ${status}${body.trim() ? `: ${excerpt(body)}` : '.'}`;
  const retryAfterMs = Number(headerOf(reply, 'retry-after')) * 1000 || undefined;
  // The spec says 404 for an unknown session; many servers say 400.
  if (inSession && (status === 404 || status === 410 || (status === 400 && FORGOTTEN_SESSION.test(body)))) {
    return new TransportFault('expired', message, { status });
  }
  if (status === 413) return new TransportFault('too-large', `${message} Send less data at a time.`, { status });
  if (status === 429) return new TransportFault('unsent', message, { status, retryAfterMs });
  // A gateway answers 502 to 504 also after it has passed the request on.
  return new TransportFault(status >= 500 ? 'lost' : 'refused', message, { status, retryAfterMs });
}
