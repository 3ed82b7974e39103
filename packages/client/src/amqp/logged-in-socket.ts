import type { ConnectionSettings, Endpoint } from '../options/settings';
import { logIn, ScramRefused } from './login';
import type { SocketReader } from './socket-reader';
import { addressOf, openTransport } from './transport';

/** One attempt to connect. */
export interface Attempt {
  readonly signal: AbortSignal;
  /** What has not happened yet, for the error if the attempt times out. */
  unfinished: string;
}

/**
 * Opens a socket and logs in. A broker hangs up after refusing a login, so trying PLAIN after SCRAM needs a new socket.
 */
export async function loggedInSocket(
  endpoint: Endpoint,
  password: string | undefined,
  tls: ConnectionSettings['tls'],
  attempt: Attempt,
): Promise<SocketReader> {
  const address = addressOf(endpoint);
  attempt.signal.throwIfAborted();
  attempt.unfinished = `No connection to ${address} could be made`;
  const reader = await openTransport(endpoint, tls, attempt.signal, () => {
    attempt.unfinished = `${address} may be a port without TLS, which needs amqp://. It did not finish the TLS handshake`;
  });
  const guess = endpoint.secure || endpoint.webSocketPath ? '' : ' (a TLS port needs amqps://)';
  attempt.unfinished = `${address} took the connection, but did not answer as an AMQP 1.0 broker${guess}`;
  const hasCertificate = endpoint.secure && (tls?.cert ?? tls?.pfx ?? tls?.secureContext) !== undefined;
  try {
    const { username, saslMechanisms: allowed } = endpoint;
    await logIn(reader.socket, endpoint, { username, password, hasCertificate, allowed });
    return reader;
  } catch (error) {
    reader.socket.destroy();
    if (!(error instanceof ScramRefused)) throw error;
    return loggedInSocket({ ...endpoint, saslMechanisms: ['PLAIN'] }, password, tls, attempt);
  }
}
