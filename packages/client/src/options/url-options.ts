import { isDeepStrictEqual } from 'node:util';
import { nearestName } from '@rhea-jms/flow';
import { ConfigurationError } from '../message/errors';
import { amqpUriOptions } from './amqp-uri-options';
import { qpidOptions } from './qpid-options';
import type { Endpoint } from './settings';
import { type BrokerUrl, normalizeVhost, type Parameter, qpidPrefix } from './url';
import { hostKeys, type Mapping, type UrlValues } from './url-option-kinds';

const vocabularies = [qpidOptions, amqpUriOptions];
const mappings = new Map(vocabularies.flatMap(({ mappings }) => Object.entries(mappings)));
const fixed = new Map(vocabularies.flatMap(({ fixed }) => Object.entries(fixed)));
const tuning = vocabularies.flatMap(({ tuning }) => tuning);
const waysOut = vocabularies.flatMap(({ waysOut }) => waysOut);
const knownNames = [...mappings.keys(), ...fixed.keys(), ...tuning];

const httpHeader = /^transport\.ws\.httpHeader\.([\w-]{1,100})$/;

/**
 * Reads the options in the URLs' queries. Transport and login options apply to their own host, and the rest to all
 * hosts.
 */
export function readUrlOptions(urls: readonly BrokerUrl[]): { endpoints: Endpoint[]; values: UrlValues } {
  refuseMeaningless(urls);
  refuseUnevenTrust(urls);
  const shared = new Assignments();
  const endpoints = urls.map(({ endpoint, hasPort, parameters }) => {
    const own = new Assignments();
    for (const key of hostKeys) {
      if (endpoint[key] !== undefined) own.set(key, `its own ${key}`, endpoint[key]);
    }
    const options = inForce(parameters);
    for (const [name, given] of options) {
      const mapping = mappings.get(name);
      if (mapping === undefined) continue;
      const value = readValue(name, given, mapping);
      // Qpid's default for amqp.vhost is the host name, which selects no virtual host.
      if (mapping.key === 'vhost') own.set('vhost', name, given === endpoint.host ? undefined : normalizeVhost(given));
      else if (mapping.key === 'defaultPort') {
        if (!hasPort && name.includes('Ssl') === endpoint.secure) own.set('port', name, value);
      } else if (value !== undefined)
        (hostKeys.some((key) => key === mapping.key) ? own : shared).set(mapping.key, name, value);
    }
    return { ...endpoint, ...own.values, ...httpHeadersOf(options, endpoint) };
  });
  return { endpoints, values: shared.values };
}

/** Collects the value of each setting, and refuses two different values for the same one. */
class Assignments {
  readonly values: Record<string, unknown> = {};
  readonly #sources = new Map<string, string>();

  set(key: string, source: string, value: unknown): void {
    const earlier = this.#sources.get(key);
    if (earlier !== undefined && !isDeepStrictEqual(this.values[key], value)) {
      const names = earlier === source ? source : `${earlier} and ${source}`;
      throw new ConfigurationError(`The url gives different values for ${names}. Here that is one setting: keep one.`);
    }
    this.#sources.set(key, source);
    this.values[key] = value;
  }
}

/** Strips the `failover.nested.` prefix, and the `amp;` that is left when a URL is copied from an XML file. */
function bare(name: string): string {
  return name.replace(/^(amp;)?(failover\.nested\.)?/, '');
}

/** A host's own option replaces the one given for all hosts. RabbitMQ's list of mechanisms repeats its name. */
function inForce(parameters: readonly Parameter[]): Map<string, string> {
  const options = new Map<string, string>();
  for (const [written, value] of parameters) {
    const name = bare(written);
    options.set(name, name === 'auth_mechanism' ? `${options.get(name) ?? ''},${value}` : value);
  }
  return options;
}

function httpHeadersOf(options: Map<string, string>, { webSocketPath }: Endpoint): Pick<Endpoint, 'httpHeaders'> {
  const headers = [...options].flatMap(([name, value]) => {
    const header = httpHeader.exec(name)?.[1];
    if (header === undefined) return [];
    if (webSocketPath !== undefined && /^[\x20-\x7e]*$/.test(value)) return [[header, value] as const];
    throw new ConfigurationError(`The option ${name} needs a WebSocket url, and a value in printable ASCII.`);
  });
  return headers.length > 0 ? { httpHeaders: Object.fromEntries(headers) } : {};
}

/** The hosts share their TLS settings, so a check that is turned off for one would be off for the others too. */
function refuseUnevenTrust(urls: readonly BrokerUrl[]): void {
  const secure = urls.filter(({ endpoint }) => endpoint.secure);
  const checksOff = { 'transport.trustAll': 'true', 'transport.verifyHost': 'false', verify: 'verify_none' };
  for (const [name, off] of Object.entries(checksOff)) {
    const isOff = ({ parameters }: BrokerUrl) => inForce(parameters).get(name)?.toLowerCase() === off;
    if (urls.some(isOff) && !secure.every(isOff)) {
      throw new ConfigurationError(
        `The url gives ${name}=${off} for only some hosts. Here all hosts share it: remove it, or give it for each.`,
      );
    }
  }
}

function readValue(name: string, given: string, { rule, read, convert }: Mapping): unknown {
  const value = read(given);
  if (!rule.accepts(value)) throw new ConfigurationError(`The option ${name} in the url must be ${rule.expected}.`);
  return convert === undefined ? value : convert(value as never);
}

function isAccepted(name: string, value: string): boolean {
  const mapping = mappings.get(name);
  if (mapping !== undefined) return value !== '' || mapping.rule.accepts(value);
  if (httpHeader.test(name)) return true;
  return tuning.includes(name) ? value !== '' : (fixed.get(name)?.includes(value.toLowerCase()) ?? false);
}

function refuseMeaningless(urls: readonly BrokerUrl[]): void {
  const refused = new Set<string>();
  for (const { parameters } of urls) {
    let secret: string | undefined;
    for (const [written, value] of parameters) {
      const name = bare(written);
      const accepted = isAccepted(name, value);
      if (secret !== undefined && !accepted && !qpidPrefix.test(name)) {
        // This may be the rest of a password with a raw & in it, so it is not quoted.
        refused.add(`what follows ${secret} (write & in a password as %26)`);
        continue;
      }
      secret = /^[\w.]*password$/i.test(name) || httpHeader.test(name) ? name : undefined;
      if (!accepted) refused.add(explain(name, value));
    }
  }
  if (refused.size > 0) {
    throw new ConfigurationError(`The url has options with no meaning here. Remove them: ${[...refused].join('; ')}.`);
  }
}

function explain(written: string, value: string): string {
  // A name with no value may really be a secret, or end in one. So quote only the part that begins a known name.
  if (value === '') return `"${knownStart(written)}…" (write name=value)`;
  // If the = is mistyped, the value is joined to the name and must not be quoted.
  const name = /^[\w.-]{0,80}?password|^[\w.-]{0,80}/i.exec(written)?.[0] ?? '';
  if (name !== written || name === '') return `"${name}…" (write name=value)`;
  const only = fixed.get(name)?.join(' or ');
  const wayOut = waysOut.find(([pattern]) => pattern.test(name))?.[1] ?? (only && `only ${only} is supported`);
  if (wayOut !== undefined) return `${name} (${wayOut})`;
  const nearest = nearestName(name, knownNames);
  return nearest === undefined ? name : `${name} (did you mean ${nearest}?)`;
}

function knownStart(written: string): string {
  let length = 0;
  while (length < written.length && knownNames.some((name) => name.startsWith(written.slice(0, length + 1)))) length++;
  return written.slice(0, length);
}
