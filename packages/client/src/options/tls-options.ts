import { type ConnectionOptions, createSecureContext } from 'node:tls';
import { ConfigurationError } from '../message/errors';
import {
  type Advice,
  callable,
  checkOptions,
  either,
  flag,
  integer,
  oneOf,
  type Rule,
  type Rules,
  record,
  text,
} from './check';

/** Node's options for `tls.connect`, except those that say where to connect. */
export type TlsOptions = Omit<ConnectionOptions, 'host' | 'port' | 'path' | 'socket' | 'timeout'>;

const bytes: Rule = { expected: 'a Buffer', accepts: (value) => value instanceof Uint8Array };
const list: Rule = { expected: 'an array', accepts: Array.isArray };
const version = oneOf('TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3');

// Node silently ignores a `ca` that is a file name, a DER file or a Java key store.
const isPem = (value: unknown) =>
  (typeof value === 'string' || value instanceof Uint8Array) && Buffer.from(value).includes('-----BEGIN');
const pemOr = (otherItem: (item: unknown) => boolean): Rule => ({
  expected: 'the contents of a PEM file (read it with readFileSync), or an array of one or more',
  accepts: (value) =>
    Array.isArray(value) ? value.length > 0 && value.every((item) => isPem(item) || otherItem(item)) : isPem(value),
});
const pem = pemOr(() => false);

export const tlsRules = {
  ca: pem,
  cert: pem,
  key: pemOr(record.accepts),
  crl: pem,
  pfx: either(bytes, list),
  passphrase: text,
  servername: text,
  rejectUnauthorized: flag,
  checkServerIdentity: callable,
  secureContext: record,
  minVersion: version,
  maxVersion: version,
  ciphers: text,
  sigalgs: text,
  ecdhCurve: text,
  dhparam: either(text, bytes),
  honorCipherOrder: flag,
  minDHSize: integer(1),
  secureOptions: integer(0),
  secureProtocol: text,
  session: bytes,
  sessionIdContext: text,
  sessionTimeout: integer(0),
  ticketKeys: bytes,
  allowPartialTrustChain: flag,
  clientCertEngine: text,
  privateKeyEngine: text,
  privateKeyIdentifier: text,
  ALPNProtocols: either(list, bytes),
  ALPNCallback: callable,
  SNICallback: callable,
  pskCallback: callable,
  lookup: callable,
  requestCert: flag,
  enableTrace: flag,
} satisfies Rules<TlsOptions>;

const unnest = 'Did you mean to put its members directly in tls, as in tls: { ca, cert, key }?';
const inUrl = 'The url says where to connect.';
const advice: Advice = {
  tls: unnest,
  tls_options: unnest,
  tlsOptions: unnest,
  options: unnest,
  host: inUrl,
  port: inUrl,
  path: inUrl,
  socket: inUrl,
  transport: 'An amqps:// or wss:// url turns TLS on.',
  timeout: 'Did you mean "connectTimeoutMs", beside tls?',
  password: 'Did you mean "passphrase"?',
};

export function checkTlsOptions(given: TlsOptions | undefined): void {
  checkOptions<TlsOptions>('tls', given, tlsRules, advice);
  if (given === undefined) return;
  const { secureContext, ca, cert, key, pfx, crl, privateKeyIdentifier } = given;
  // In each of these cases Node would connect without what was given, and say nothing.
  if (secureContext && (ca || cert || key || pfx || crl)) {
    throw new ConfigurationError('The option "secureContext" of tls replaces ca, cert, key, pfx and crl: give one.');
  }
  if (!pfx && Boolean(cert) !== Boolean(key ?? privateKeyIdentifier)) {
    throw new ConfigurationError(`A client certificate needs both "cert" and "key" in tls.`);
  }
  checkUsable(given);
}

/** Finds a wrong passphrase or a mismatched key now, since no later attempt to connect could do better. */
function checkUsable(given: TlsOptions): void {
  try {
    createSecureContext(given);
  } catch (error) {
    // Node's own error messages quote the refused value, which may be a key, so show only their code. OpenSSL's are
    // safe.
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code === undefined || /^ERR_(OSSL|SSL)_/.test(code) ? message : code;
    throw new ConfigurationError(
      `The options of tls cannot be used (${reason}). Check the passphrase, and that the key belongs to the certificate.`,
    );
  }
}
