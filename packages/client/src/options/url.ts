import { domainToASCII } from 'node:url';
import { ConfigurationError } from '../message/errors';
import { refuseForeignUrl } from './foreign-url';
import type { Endpoint } from './settings';

// A mistyped URL can have its password anywhere, so errors in this file quote nothing of it but a well-known scheme.

const maxUrlLength = 16_384;
const maxHosts = 100;

const plain = { port: 5672, secure: false, webSocket: false };
const secure = { port: 5671, secure: true, webSocket: false };

const schemes = new Map([
  ['amqp', plain],
  ['amqps', secure],
  ...['amqpws', 'amqp+ws'].map((name) => [name, { ...plain, webSocket: true }] as const),
  ...['amqpwss', 'amqp+wss'].map((name) => [name, { ...secure, webSocket: true }] as const),
  ['ws', { port: 80, secure: false, webSocket: true }],
  ['wss', { port: 443, secure: true, webSocket: true }],
  // ActiveMQ Classic names its connectors so, and Amazon MQ gives those names as endpoints. `auto` takes any protocol.
  ...['amqp+tcp', 'amqp+nio', 'auto', 'auto+nio'].map((name) => [name, plain] as const),
  ...['amqp+ssl', 'amqp+tls', 'amqp+nio+ssl', 'auto+ssl', 'auto+nio+ssl'].map((name) => [name, secure] as const),
]);

const foreignScheme = /^(tcp|ssl|tls|nio|https?|(mqtts?|stomp)(\+ssl)?|amqp10|rabbitmq(-stream)?|activemq)$/i;

/** How every option name of Qpid JMS begins. */
export const qpidPrefix = /^(jms|amqp|transport|failover|provider)\./;

const enclosedList = /^(?:failover:(?:\/\/)?)?\((.*?)\)\/?(\?.*)?$/is;

const bareFailoverOption = /^(randomize|(initial|max)ReconnectDelay|(max|startupMax)ReconnectAttempts)$/;
const runOnOption = /(jms|amqp|transport|failover)\.[\w.]{1,60}=/;

const encodeAdvice = 'Write @ as %40, / as %2F, ? as %3F, # as %23 and % as %25, or use the password option.';

export type Parameter = readonly [name: string, value: string];

/** One host of the `url` option. */
export interface BrokerUrl {
  readonly endpoint: Endpoint;
  /** Whether the port is written in it. */
  readonly hasPort: boolean;
  /** The parameters of an enclosing `failover:(…)`, followed by the host's own. */
  readonly parameters: readonly Parameter[];
}

/** Reads URLs, comma-separated lists of them and `failover:(…)` URIs. */
export function parseUrls(texts: readonly string[]): BrokerUrl[] {
  const members = texts.flatMap(splitList);
  if (members.length > maxHosts) throw invalid('The url', `lists ${members.length} hosts. The limit is ${maxHosts}.`);
  return members.map(({ text, shared }, index) => {
    const url = parseUrl(members.length === 1 ? 'The url' : `Host ${index + 1} of the url`, text);
    return { ...url, parameters: [...shared, ...url.parameters] };
  });
}

/** The virtual host as an endpoint holds it. */
export function normalizeVhost(name: string): string | undefined {
  const bare = name.replace(/^vhost:/, '');
  return bare === '' || bare === '/' ? undefined : bare;
}

function invalid(label: string, problem: string): ConfigurationError {
  return new ConfigurationError(`${label} ${problem}`);
}

function splitList(given: string): { text: string; shared: Parameter[] }[] {
  if (given.length > maxUrlLength) throw invalid('The url', `is longer than the limit of ${maxUrlLength} characters.`);
  // A URI that is copied from an XML file has &amp; between its options.
  let list = given.trim().replace(/&amp;(?=(jms|amqp|transport|failover|provider)\.)/g, '&');
  list = /^(["'`])(.*)\1$/s.exec(list)?.[2]?.trim() ?? list;
  refuseForeignUrl(list);
  let shared: Parameter[] = [];
  if (/^(failover:|\()/i.test(list)) {
    const [, inner, query = ''] = enclosedList.exec(list) ?? [];
    if (inner === undefined) throw invalid('The url', 'must have the form failover:(amqp://a,amqp://b)?options.');
    checkTail('The url', query);
    list = inner;
    // ActiveMQ's own clients write the same options without the prefix.
    shared = [...new URLSearchParams(query)].map(([name, value]) => [
      name.replace(bareFailoverOption, 'failover.$&'),
      value,
    ]);
  }
  // Only a comma before a scheme separates, since a password may hold one.
  return list.split(/,(?=\s*[a-z][a-z0-9+.-]*:\/\/)/i).map((text) => ({ text: text.trim(), shared }));
}

/** An unescaped /, ? or # in a password ends the host part early. The @ and the real host then end up in the tail. */
function checkTail(label: string, tail: string): void {
  const [path, query] = splitOnce(tail, '?');
  if (path.includes('@') || (query.includes('@') && !qpidPrefix.test(query))) {
    throw invalid(label, `has an @ after a / ? or #, as when a password is not percent-encoded. ${encodeAdvice}`);
  }
  // Otherwise the option, which may be a password, would become part of a virtual host or of the value before it.
  if (runOnOption.test(path) || query.split('&').some((pair) => runOnOption.test(splitOnce(pair, '=')[1]))) {
    throw invalid(label, 'has an option in the wrong place. Write ? before the first option and & between options.');
  }
  if (tail.includes('#')) throw invalid(label, 'has a #, which would cut off what follows it. Write it as %23.');
}

function splitOnce(text: string, separator: string): [before: string, after: string] {
  const index = text.indexOf(separator);
  return index < 0 ? [text, ''] : [text.slice(0, index), text.slice(index + separator.length)];
}

function parseUrl(label: string, text: string): BrokerUrl {
  if (text === '') throw invalid(label, 'is empty. Is an environment variable not set?');
  if (/\p{Cc}/u.test(text)) throw invalid(label, 'has a line break or control character. Separate hosts with commas.');
  if (!/^[a-z][a-z0-9+.-]*:\/\//i.test(text)) {
    throw invalid(label, 'has no scheme. Write amqp://host:port, or amqps://host:port for TLS.');
  }
  const [schemeName, rest] = splitOnce(text, '://');
  const scheme = schemes.get(schemeName.toLowerCase());
  if (scheme === undefined) {
    const known = 'Use amqp://, amqps:// for TLS, or ws:// or wss:// for WebSocket.';
    const named = foreignScheme.test(schemeName) ? `the scheme ${schemeName}://, which` : 'a scheme that';
    throw invalid(label, `has ${named} is not one for AMQP 1.0. ${known}`);
  }
  const url = parseAddress(label, rest);
  const password = url.password === '' ? undefined : decode(label, 'password', url.password);
  const username = url.username === '' ? undefined : decode(label, 'user name', url.username);
  const hasPort = url.port !== '';
  const port = hasPort ? Number(url.port) : scheme.port;
  const address = { host: hostOf(label, url), port, secure: scheme.secure, username, password };
  if (!scheme.webSocket) {
    return {
      endpoint: { ...address, vhost: vhostOf(label, url.pathname) },
      hasPort,
      parameters: [...url.searchParams],
    };
  }
  // The rest of a WebSocket query is for the server, byte for byte.
  const pairs = url.search.slice(1).split('&');
  const query = pairs.filter((pair) => !qpidPrefix.test(pair)).join('&');
  const parameters = [...url.searchParams];
  const afterSecret = parameters.findIndex(([name]) => name === 'jms.password');
  return {
    endpoint: { ...address, webSocketPath: `${url.pathname || '/'}${query && `?${query}`}` },
    hasPort,
    parameters: parameters.filter(
      ([name], index) => qpidPrefix.test(name) || (afterSecret >= 0 && index > afterSecret),
    ),
  };
}

function parseAddress(label: string, rest: string): URL {
  if (/[\s;]\w+:\/\//.test(splitOnce(rest, '?')[0]))
    throw invalid(label, 'holds several URLs. Separate them with commas.');
  const tail = rest.replace(/^[^/?#]*/, '');
  checkTail(label, tail);
  const hostAndPort = rest.slice(0, rest.length - tail.length).replace(/^.*@/s, '');
  if (hostAndPort === '') throw invalid(label, 'has no host.');
  if (hostAndPort.includes(',')) {
    throw invalid(label, 'has a comma in its host. Give each host its own scheme: amqp://a:5672,amqp://b:5672.');
  }
  // Parse every URL as amqp:, because the parser treats ws: specially: it drops port 80 and reads \ as /.
  const normalized = `amqp://${rest}`;
  const url = URL.canParse(normalized) ? new URL(normalized) : undefined;
  if (url === undefined || url.port === '0') throw badHost(label);
  return url;
}

function badHost(label: string): ConfigurationError {
  const form = 'Write host:port, with a port from 1 to 65535 and an IPv6 address in brackets, as in [::1]:5672.';
  return invalid(label, `has an invalid host or port. ${form}`);
}

function hostOf(label: string, { hostname }: URL): string {
  if (hostname.startsWith('[')) return hostname.slice(1, -1);
  const host = domainToASCII(hostname);
  if (!/^[\w.-]+$/.test(host)) throw badHost(label);
  return host;
}

function vhostOf(label: string, path: string): string | undefined {
  const name = path.replace(/^\/|\/$/g, '');
  if (name.includes('/')) throw invalid(label, 'has a / inside its path, which names a virtual host. Write it as %2F.');
  return normalizeVhost(decode(label, 'virtual host', name));
}

function decode(label: string, part: string, encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    throw invalid(label, `has a % in its ${part} that begins no valid escape. Write % as %25.`);
  }
}
