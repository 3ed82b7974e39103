import { once } from 'node:events';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, connect as connectTls } from 'node:tls';
import { errorText } from '@rhea-jms/flow';
import { ConfigurationError, ConnectionError, JmsError, SecurityError } from '../message/errors';
import type { Endpoint } from '../options/settings';
import { MAX_FRAME_BYTES } from './performatives';
import { SocketReader } from './socket-reader';

/** Names an endpoint with nothing secret in it. */
export function addressOf({ host, port }: Pick<Endpoint, 'host' | 'port'>): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/**
 * Opens TCP, TLS or a WebSocket. Aborting `signal` destroys it, also later. `onHandshake` is called when a host has
 * been reached and TLS begins.
 */
export async function openTransport(
  endpoint: Endpoint,
  given: ConnectionOptions | undefined,
  signal: AbortSignal,
  onHandshake: () => void,
): Promise<SocketReader> {
  const reader = new SocketReader();
  const { host, port, secure, localAddress, localPort } = endpoint;
  const check = given?.checkServerIdentity;
  const tls = check ? { ...given, checkServerIdentity: guarded(check, endpoint) } : given;
  if (endpoint.webSocketPath !== undefined) {
    reader.socket = await openWebSocket(endpoint, tls, signal);
    return reader;
  }
  const ends = { host, port, localAddress, localPort, onread: reader.onread };
  const socket = secure
    ? connectTls({ ...(isIP(host) ? {} : { servername: host }), ...tls, ...ends })
    : connectTcp(ends);
  reader.socket = tune(socket, endpoint).on('error', ignore);
  if (secure) socket.once('connect', onHandshake);
  signal.addEventListener('abort', () => socket.destroy(), { once: true });
  await once(socket, secure ? 'secureConnect' : 'connect', { signal });
  return reader;
}

function tune(socket: Socket, { noDelay = true, keepAlive = false }: Endpoint): Socket {
  return socket.setNoDelay(noDelay).setKeepAlive(keepAlive);
}

type IdentityCheck = NonNullable<ConnectionOptions['checkServerIdentity']>;

/**
 * Wraps the user's identity check. If it throws, Node ends the process, and any value it returns becomes the socket's
 * error.
 */
function guarded(check: IdentityCheck, endpoint: Endpoint): IdentityCheck {
  return (name, certificate) => {
    let cause: unknown;
    try {
      cause = check(name, certificate);
      if (!cause) return undefined;
    } catch (thrown) {
      cause = thrown;
    }
    if (cause instanceof Promise) cause.catch(ignore);
    const said =
      cause instanceof Error ? errorText(cause) : 'it must return undefined or an Error, and cannot be async';
    return new SecurityError(`TLS with ${addressOf(endpoint)} failed in tls.checkServerIdentity: ${said}.`, { cause });
  };
}

async function importWs() {
  // webpack treats an import as optional only inside a `try`.
  try {
    return await import('ws');
  } catch (cause) {
    throw new ConfigurationError('A WebSocket URL needs the package "ws". Install it beside rhea-jms.', { cause });
  }
}

async function openWebSocket(
  endpoint: Endpoint,
  tls: ConnectionOptions | undefined,
  signal: AbortSignal,
): Promise<Duplex> {
  const { WebSocket, createWebSocketStream } = await importWs();
  signal.throwIfAborted();
  const url = `${endpoint.secure ? 'wss' : 'ws'}://${addressOf(endpoint)}${endpoint.webSocketPath}`;
  const { httpHeaders: headers, localAddress, localPort } = endpoint;
  const request = { ...(tls as object), headers, localAddress, localPort };
  const webSocket = new WebSocket(url, ['amqp'], {
    ...request,
    perMessageDeflate: false,
    maxPayload: 64 * MAX_FRAME_BYTES,
  });
  // ws sets options of its own on the socket, just before it opens.
  webSocket.once('upgrade', ({ socket }) => webSocket.once('open', () => tune(socket, endpoint)));
  const stream = createWebSocketStream(webSocket).on('error', ignore);
  signal.addEventListener('abort', () => stream.destroy(), { once: true });
  await once(webSocket, 'open', { signal });
  return stream;
}

/** Keeps an error from being thrown while nobody waits on the socket. The next wait finds it in `socket.errored`. */
function ignore(): void {}

const untrusted = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|UNABLE_TO_GET|UNKNOWN_CA|HANDSHAKE_FAILURE|ACCESS_DENIED/;

/** Says what a socket's error means for the user. */
export function transportError(endpoint: Endpoint, cause: unknown): JmsError {
  if (cause instanceof JmsError) return cause;
  const address = addressOf(endpoint);
  const { code = '', message, reason } = cause as NodeJS.ErrnoException & { reason?: string };
  const said = errorText(reason || message || code) as string;
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code) || /wrong version number/.test(said)) {
    return new ConnectionError(`${address} answered without TLS. Use amqp://, or the broker's TLS port.`, { cause });
  }
  if (/before secure TLS connection/.test(said)) {
    const guess = 'It may be a port without TLS, which needs amqp://.';
    return new ConnectionError(`${address} hung up during the TLS handshake. ${guess}`, { cause });
  }
  if (untrusted.test(code))
    return new SecurityError(`TLS with ${address} failed: ${said}.${trustAdvice(code)}`, { cause });
  if (endpoint.webSocketPath !== undefined && /^HPE_/.test(code)) {
    return new ConnectionError(`${address} did not answer with HTTP, as a WebSocket server would. Try amqp://.`, {
      cause,
    });
  }
  const status = /^Unexpected server response: (\d+)/.exec(said)?.[1];
  if (status !== undefined) {
    const check = 'Check the port and the path of the URL.';
    return new ConnectionError(`${address} answered with HTTP status ${status}, not a WebSocket. ${check}`, { cause });
  }
  return new ConnectionError(`The connection to ${address} failed: ${said}`, { cause });
}

function trustAdvice(code: string): string {
  if (code.includes('ALERT'))
    return ' The broker wants a client certificate that it trusts: see the options tls.cert and tls.key.';
  if (code.includes('ALTNAME')) return ' Use a name that the certificate has, in the URL or as tls.servername.';
  if (/EXPIRED|NOT_YET_VALID|REVOKED/.test(code)) return '';
  return ' For a private certificate authority, give its certificate as the option tls.ca.';
}
