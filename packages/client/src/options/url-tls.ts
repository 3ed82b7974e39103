import { readFileSync, statSync } from 'node:fs';
import { DEFAULT_CIPHERS, getCiphers, type SecureVersion } from 'node:tls';
import { ConfigurationError } from '../message/errors';
import type { TlsOptions } from './tls-options';

/** What a URL can say about TLS. */
export interface UrlTlsValues {
  trustAll?: boolean;
  verifyHost?: boolean;
  servername?: string;
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  trustStore?: string;
  trustStorePassword?: string;
  keyStore?: string;
  keyAlias?: string;
  passphrase?: string;
  contextProtocol?: string;
  enabledProtocols?: string;
  disabledProtocols?: string;
  enabledCipherSuites?: string;
  disabledCipherSuites?: string;
}

const MAX_FILE_BYTES = 4 * 1024 * 1024;
const PEM_START = '-----BEGIN';
/** The first byte of a PKCS #12 file. Java's own key store formats begin differently. */
const DER_SEQUENCE = 0x30;
const versions: readonly SecureVersion[] = ['TLSv1.2', 'TLSv1.3'];

/** Turns a URL's TLS values into Node's options. A file is not read if `own`, the factory's `tls`, overrides it. */
export function tlsFromUrl(values: UrlTlsValues, own: TlsOptions): TlsOptions {
  const { servername } = values;
  return {
    ...(values.trustAll && { rejectUnauthorized: false }),
    ...(values.verifyHost === false && { checkServerIdentity: () => undefined }),
    ...(servername !== undefined && { servername: servername === 'disable' ? '' : servername }),
    ...(!(own.ca || own.secureContext) && authoritiesOf(values)),
    ...(!(own.key || own.pfx || own.secureContext) && identityOf(values)),
    ...protocolOptionsOf(values),
  };
}

function authoritiesOf({ caFile, trustStore, trustStorePassword, trustAll }: UrlTlsValues): TlsOptions {
  if (caFile !== undefined) return { ca: readPem('cacertfile', caFile, 'convert it with openssl x509') };
  if (trustAll || (trustStore === undefined && trustStorePassword === undefined)) return {};
  const wayOut = 'give the CA as PEM, there or in tls: { ca }; keytool -list -rfc prints a Java store so';
  return { ca: readPem('transport.trustStoreLocation', trustStore, wayOut) };
}

function identityOf({ certFile, keyFile, keyStore, keyAlias, passphrase }: UrlTlsValues): TlsOptions {
  const wayOut = 'give a PKCS #12 file with one key, which keytool -importkeystore makes, or use tls: { cert, key }';
  if (keyAlias !== undefined) throw unusable('transport.keyAlias', wayOut, 'Node cannot pick a key by name');
  if (keyStore !== undefined) {
    const pfx = read('transport.keyStoreLocation', keyStore, wayOut);
    if (pfx[0] !== DER_SEQUENCE) throw unusable('transport.keyStoreLocation', wayOut, 'its file is not PKCS #12');
    return { pfx, ...(passphrase !== undefined && { passphrase }) };
  }
  if (certFile === undefined && keyFile === undefined) {
    if (passphrase === undefined) return {};
    throw new ConfigurationError(
      'The url has the password of a private key, and no keyfile or transport.keyStoreLocation. A login is written amqp://user:password@host.',
    );
  }
  return {
    cert: readPem('certfile', certFile, 'give a PEM file'),
    key: readPem('keyfile', keyFile ?? certFile, 'give a PEM file'),
    ...(passphrase !== undefined && { passphrase }),
  };
}

function readPem(option: string, path: string | undefined, wayOut: string): Buffer {
  const contents = read(option, path, wayOut);
  if (!contents.includes(PEM_START)) throw unusable(option, wayOut, 'its file is not PEM');
  return contents;
}

function read(option: string, path: string | undefined, wayOut: string): Buffer {
  if (path === undefined) throw unusable(option, wayOut, 'it is missing');
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= MAX_FILE_BYTES) return readFileSync(path);
  } catch (error) {
    // Node's message quotes the path, into which a mistyped URL may have put a password.
    throw unusable(option, wayOut, `its file cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
  throw unusable(option, wayOut, `it names no file of at most ${MAX_FILE_BYTES} bytes`);
}

function unusable(option: string, wayOut: string, problem: string): ConfigurationError {
  return new ConfigurationError(`The url cannot be used with ${option} (${wayOut}): ${problem}.`);
}

/** Versions and cipher suites. A URL can narrow Node's versions, and never adds one below TLS 1.2. */
function protocolOptionsOf(values: UrlTlsValues): TlsOptions {
  const ciphers = ciphersOf(values);
  const enabled = listOf(values.enabledProtocols);
  const disabled = listOf(values.disabledProtocols);
  // In Java, the context's protocol is the highest version that may be used.
  const highest = /^TLSV1(\.\d)?$/.exec(values.contextProtocol?.toUpperCase() ?? '')?.[0] ?? 'TLSV1.3';
  const allowed = versions.filter((version) => {
    const name = version.toUpperCase();
    const hasCipher = ciphers?.some((suite) => suite.startsWith('TLS_') === (version === 'TLSv1.3')) ?? true;
    return hasCipher && (enabled?.includes(name) ?? name <= highest) && !disabled?.includes(name);
  });
  const [only] = allowed;
  if (only === undefined) {
    throw new ConfigurationError(
      `The url's transport options for protocols and cipher suites leave neither ${versions.join(' nor ')} to use.`,
    );
  }
  return {
    ...(allowed.length === 1 && { minVersion: only, maxVersion: only }),
    ...(ciphers && { ciphers: ciphers.join(':') }),
  };
}

function ciphersOf({ enabledCipherSuites, disabledCipherSuites }: UrlTlsValues): string[] | undefined {
  if (enabledCipherSuites === undefined && disabledCipherSuites === undefined) return undefined;
  const known = getCiphers().map((name) => name.toUpperCase());
  const suitesOf = (list: string | undefined) =>
    listOf(list)
      ?.map(openSslNameOf)
      .filter((name) => known.includes(name));
  const disabled = suitesOf(disabledCipherSuites) ?? [];
  const enabled = suitesOf(enabledCipherSuites);
  const suites = (enabled ?? DEFAULT_CIPHERS.split(':')).filter((name) => !disabled.includes(name));
  // Node's default list has groups, such as HIGH, which would bring a disabled suite back.
  return enabled
    ? suites
    : [...suites, ...disabled.filter((name) => !name.startsWith('TLS_')).map((name) => `!${name}`)];
}

/**
 * Java uses the RFCs' names for cipher suites. OpenSSL uses those only for TLS 1.3, and its own names for older suites.
 */
function openSslNameOf(suite: string): string {
  if (!suite.includes('_WITH_')) return suite;
  return suite
    .replace(/^TLS_(RSA_WITH_)?|WITH_|CBC_|(?<=POLY1305)_SHA256/g, '')
    .replace('AES_', 'AES')
    .replaceAll('_', '-');
}

function listOf(text: string | undefined): string[] | undefined {
  return text?.toUpperCase().split(/[\s,]+/);
}
