import type { JSONRPCMessage, TransportSendOptions } from '@modelcontextprotocol/client';
import { Exchange, type Reply } from './exchange.js';
import { excerpt, ForeignEndpoint, TransportFault } from './fault.js';
import { isEventStream, readEvents, readText } from './http-body.js';
import { HttpWire } from './http-wire.js';
import type { Wire } from './wire.js';

const ENDPOINT_LIMIT_MS = 5000;

/** The transport of 2024-11-05. The stream is the session, so the wire closes when it ends, and never reconnects. */
export class LegacySseWire extends HttpWire implements Wire {
  readonly kind = 'sse';
  readonly listening = true;

  protected open(): Promise<void> {
    return new Promise((opened, failed) => {
      const read = async (reply: Reply): Promise<void> => {
        if (!isEventStream(reply)) throw new TransportFault('refused', 'answered with no event stream.');
        // A Streamable HTTP server's stream looks the same, and never names an endpoint.
        const silence = setTimeout(() => exchange.abort(), ENDPOINT_LIMIT_MS).unref();
        await readEvents(reply, this.options.maxMessageBytes, {}, (type, data) => {
          if (type === 'message') this.receive(data);
          if (type !== 'endpoint') return;
          this.postUrl = this.#endpoint(data);
          clearTimeout(silence);
          opened();
        });
      };
      const exchange = new Exchange();
      void this.get(undefined, exchange, read)
        .then(
          (offered) =>
            new TransportFault(offered ? 'lost' : 'refused', `${offered ? 'ended its' : 'has no'} event stream.`),
        )
        .catch((error: unknown) => error)
        .then((error) => {
          exchange.abort();
          failed(error);
          if (error instanceof TransportFault && !this.lifetime.signal.aborted) this.fault = error;
          return this.close();
        });
    });
  }

  override send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    return this.post(message, options, async (reply) => {
      const text = await readText(reply, this.options.maxMessageBytes);
      // The answer belongs on the stream, but some servers put it here.
      if (text.startsWith('{') && text.includes('"jsonrpc"')) this.receive(text);
    });
  }

  #endpoint(address: string): URL {
    const { url } = this.options;
    const endpoint = URL.canParse(address, url.href) ? new URL(address, url) : undefined;
    if (endpoint?.origin === url.origin) return endpoint;
    const named = excerpt(endpoint?.origin ?? address);
    throw new ForeignEndpoint(
      'refused',
      `wants its messages sent to ${named}, another origin. Connect to that instead.`,
    );
  }
}
