import type { Duplex } from 'node:stream';
import { errorText } from '@rhea-jms/flow';
import { decodeValue, encodeValue } from '../codec/value';
import { ConfigurationError, ConnectionError, SecurityError } from '../message/errors';
import { type AmqpValue, described, symbol } from '../message/typed';
import type { Endpoint, SaslMechanism } from '../options/settings';
import { compositeOf, FRAME_HEADER_BYTES, protocolError, symbolsOf, Type } from './performatives';
import { beginExchange, type Credentials, mechanismsFor } from './sasl-mechanisms';
import { Scram } from './scram';
import { addressOf } from './transport';

const SASL_HEADER = Buffer.from('AMQP\x03\x01\x00\x00', 'latin1');
export const AMQP_HEADER: Buffer = Buffer.from('AMQP\x00\x01\x00\x00', 'latin1');
const MAX_SASL_FRAME_BYTES = 8192;
const SASL_OK = 0;
const SASL_TEMPORARY_FAILURE = 4;

/** The condition of a refused login, which no other host or later attempt can fix. */
export const LOGIN_REFUSED = 'amqp:unauthorized-access';

export function frameOf(kind: 'amqp' | 'sasl', channel: number, type: number, fields: AmqpValue[]): Buffer {
  const frame = Buffer.concat([Buffer.alloc(FRAME_HEADER_BYTES), encodeValue(described(type, fields))]);
  frame.writeUInt32BE(frame.length);
  frame[4] = 2;
  frame[5] = kind === 'sasl' ? 1 : 0;
  frame.writeUInt16BE(channel, 6);
  return frame;
}

/** Asks a password function for the password of this attempt. */
export async function passwordOf({ password }: Endpoint): Promise<string | undefined> {
  if (typeof password !== 'function') return password;
  let given: unknown;
  try {
    given = await password();
  } catch (cause) {
    throw new ConnectionError(`The password function failed: ${errorText(cause)}`, { cause });
  }
  if (typeof given !== 'string') throw new ConfigurationError('The password function must give a string.');
  return given;
}

/**
 * The broker refused SCRAM. PLAIN is still worth trying, since the broker may check it against another list of users.
 */
export class ScramRefused extends SecurityError {}

/** Runs SASL and exchanges AMQP headers. It is done here because rhea would write the password to its debug log. */
export async function logIn(socket: Duplex, endpoint: Endpoint, credentials: Credentials): Promise<void> {
  if (!endpoint.withoutSasl) await runSasl(socket, endpoint, credentials);
  socket.write(AMQP_HEADER);
}

async function runSasl(socket: Duplex, endpoint: Endpoint, credentials: Credentials): Promise<void> {
  const address = addressOf(endpoint);
  socket.write(SASL_HEADER);
  const header = await take(socket, SASL_HEADER.length);
  if (!header.equals(SASL_HEADER)) throw new ConnectionError(`${address} ${whatAnswered(header, endpoint)}`);

  const [offered] = (await takeFrame(socket, address, Type['sasl-mechanisms'])).fields;
  const [mechanism, ...others] = mechanismsFor(symbolsOf(offered), credentials, address);
  const exchange = beginExchange(mechanism, credentials);
  socket.write(frameOf('sasl', 0, Type['sasl-init'], [symbol(mechanism), exchange.initialResponse, endpoint.host]));
  const nextFrame = () => takeFrame(socket, address, Type['sasl-outcome'], exchange.respond && Type['sasl-challenge']);
  let frame = await nextFrame();
  while (exchange.respond && frame.type === Type['sasl-challenge']) {
    socket.write(frameOf('sasl', 0, Type['sasl-response'], [await exchange.respond(bytesOf(frame.fields[0]))]));
    frame = await nextFrame();
  }

  const [code, additionalData] = frame.fields;
  if (code === SASL_OK) return exchange.confirm?.(bytesOf(additionalData));
  if (code === SASL_TEMPORARY_FAILURE)
    throw new ConnectionError(`The broker at ${address} cannot check logins for now.`);
  const refusal = `The broker at ${address} refused the login (SASL ${mechanism}). ${adviceFor(mechanism)}`;
  const details = { condition: LOGIN_REFUSED };
  if (!(exchange instanceof Scram && others.includes('PLAIN'))) throw new SecurityError(refusal, details);
  if (endpoint.secure || credentials.allowed?.includes('PLAIN')) throw new ScramRefused(refusal, details);
  // Do not fall back to PLAIN here: an attacker on the network could fake the refusal in order to be sent the password.
  const wayOut =
    'If it knows this user only by PLAIN, which sends the password as it is, use TLS or add ?amqp.saslMechanisms=PLAIN to the url.';
  throw new SecurityError(`${refusal} ${wayOut}`, details);
}

function adviceFor(mechanism: SaslMechanism): string {
  if (mechanism === 'ANONYMOUS') return 'Give a username and password.';
  return mechanism === 'EXTERNAL' ? 'Check the client certificate.' : 'Check the username and password.';
}

function bytesOf(field: AmqpValue | undefined): Buffer {
  return Buffer.from(field instanceof Uint8Array ? field : []);
}

/** The broker's AMQP header may wait for our open, so it is read after that has gone out. */
export async function expectAmqpHeader(socket: Duplex, endpoint: Endpoint): Promise<void> {
  const address = addressOf(endpoint);
  const header = await take(socket, AMQP_HEADER.length);
  if (endpoint.withoutSasl && !header.equals(AMQP_HEADER))
    throw new ConnectionError(`${address} ${whatAnswered(header, endpoint)}`);
  if (header.length < AMQP_HEADER.length)
    throw new ConnectionError(`The broker at ${address} hung up after the login.`);
  if (!header.equals(AMQP_HEADER)) throw protocolError('no AMQP 1.0 header followed the login');
}

function whatAnswered(header: Buffer, { secure }: Endpoint): string {
  const text = header.toString('latin1');
  if (text.startsWith('HTTP/')) return 'answered with HTTP. Use the AMQP port, or a ws:// URL for AMQP over WebSocket.';
  if (header[0] === 0x15 || header[0] === 0x16) return 'answered with TLS. Use amqps://, or the plain AMQP port.';
  if (text === 'AMQP\x00\x00\x09\x01')
    return 'answered with AMQP 0-9-1, not 1.0. If it is RabbitMQ 3, upgrade it: this client needs RabbitMQ 4.1 or later.';
  if (header.equals(AMQP_HEADER))
    return 'answered with AMQP 1.0 without SASL. Turn SASL on there, or add ?amqp.saslLayer=false to the url.';
  if (header.equals(SASL_HEADER)) return 'answered that it needs SASL. Remove amqp.saslLayer=false from the url.';
  if (header.length > 0) return `answered with ${JSON.stringify(text)}, which is not AMQP 1.0.`;
  const guess = secure ? 'It may want a client certificate.' : 'It may be a TLS port, which needs amqps://.';
  return `hung up without answering. ${guess}`;
}

async function takeFrame(socket: Duplex, address: string, ...types: (number | undefined)[]) {
  const header = await take(socket, FRAME_HEADER_BYTES);
  if (header.length < FRAME_HEADER_BYTES)
    throw new ConnectionError(`The broker at ${address} hung up during the login.`);
  const bodyBytes = header.readUInt32BE() - FRAME_HEADER_BYTES;
  if (bodyBytes <= 0 || bodyBytes > MAX_SASL_FRAME_BYTES) throw protocolError('a SASL frame has an impossible size');
  const body = await take(socket, bodyBytes);
  try {
    const frame = compositeOf(decodeValue(body, Math.max(0, header.readUInt8(4) * 4 - FRAME_HEADER_BYTES)).value);
    if (frame !== undefined && types.includes(frame.type)) return frame;
  } catch (cause) {
    throw protocolError('a SASL frame cannot be read', cause);
  }
  throw protocolError('a SASL frame came out of turn');
}

/** Reads `count` bytes, or fewer if the peer hangs up. */
async function take(socket: Duplex, count: number): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  while (bytes.length < count) {
    const more: Buffer | null = socket.read(Math.min(count - bytes.length, socket.readableLength) || 1);
    if (more !== null) bytes = Buffer.concat([bytes, more]);
    // A peer that hangs up on unread bytes resets the connection.
    else if (socket.errored && (socket.errored as NodeJS.ErrnoException).code !== 'ECONNRESET') throw socket.errored;
    else if (socket.destroyed || socket.readableEnded) break;
    else await activityOn(socket);
  }
  return bytes;
}

function activityOn(socket: Duplex): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      socket.off('readable', wake).off('end', wake).off('close', wake);
      resolve();
    };
    socket.on('readable', wake).on('end', wake).on('close', wake);
  });
}
