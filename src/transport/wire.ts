import type { Transport } from '@modelcontextprotocol/client';
import type { TransportFault } from './fault.js';

export interface WireOptions {
  maxMessageBytes: number;
  /** Receives what the server writes besides messages. */
  onOutput(text: string): void;
  onTraffic?: (direction: 'sent' | 'received', text: string) => void;
}

/** A transport that says why it failed. `start` and `close` may be called any number of times. */
export interface Wire extends Transport {
  readonly kind: 'stdio' | 'http' | 'sse';
  readonly pid?: number;
  /** Why the wire closed by itself. */
  readonly fault?: TransportFault;
  /** Whether notifications that belong to no request can arrive. */
  readonly listening: boolean;
  /** Notifications may have been missed. */
  ongap?: () => void;
  /** The server has forgotten the session, though requests in flight will still settle. */
  onexpire?: (fault: TransportFault) => void;
}
