import { SecurityError } from '../message/errors';
import type { SaslMechanism } from '../options/settings';
import { Scram } from './scram';

export interface Credentials {
  readonly username: string | undefined;
  readonly password: string | undefined;
  readonly hasCertificate: boolean;
  /** The only mechanisms that may be used. */
  readonly allowed: readonly SaslMechanism[] | undefined;
}

/** The client's side of one login. */
export interface SaslExchange {
  readonly initialResponse: Buffer;
  respond?(challenge: Buffer): Promise<Buffer>;
  /** Checks the data that came with a successful outcome, and throws if it does not prove the success. */
  confirm?(additionalData: Buffer): void;
}

const scramHashes = new Map<SaslMechanism, string>([
  ['SCRAM-SHA-512', 'sha512'],
  ['SCRAM-SHA-256', 'sha256'],
]);

/** The offered mechanisms that suit the credentials, best first. There is at least one. */
export function mechanismsFor(
  offered: string[],
  credentials: Credentials,
  address: string,
): [SaslMechanism, ...SaslMechanism[]] {
  const { username, password, hasCertificate, allowed } = credentials;
  const named = username !== undefined || password !== undefined;
  const suitable: SaslMechanism[] = [];
  if (hasCertificate && (password === undefined || allowed)) suitable.push('EXTERNAL');
  if (password) suitable.push(...scramHashes.keys());
  if (named) suitable.push('PLAIN');
  // A broker with security turned off may offer only ANONYMOUS, and then needs no login.
  if (!named || allowed || (offered.length === 1 && offered[0] === 'ANONYMOUS')) suitable.push('ANONYMOUS');
  const usable = suitable.filter((name) => allowed?.includes(name) ?? true);
  const [best, ...others] = usable.filter((name) => offered.includes(name));
  if (best !== undefined) return [best, ...others];

  const offer = `The broker at ${address} offers the SASL mechanisms ${JSON.stringify(offered.slice(0, 10))}`;
  const lacking = usable.length > 0 ? `, and not ${usable.join(' or ')}` : '';
  const limit = allowed ? ` The url allows only ${allowed.join(' and ')}.` : '';
  const needsCertificate = allowed?.includes('EXTERNAL') && !hasCertificate;
  const wayOut = needsCertificate ? ' Give tls.cert and tls.key.' : password ? '' : ' Give a username and password.';
  throw new SecurityError(`${offer}${lacking}.${limit}${wayOut}`);
}

export function beginExchange(mechanism: SaslMechanism, { username = '', password = '' }: Credentials): SaslExchange {
  const hash = scramHashes.get(mechanism);
  if (hash !== undefined) return new Scram(hash, username, password);
  return { initialResponse: Buffer.from(mechanism === 'PLAIN' ? `\0${username}\0${password}` : '') };
}
