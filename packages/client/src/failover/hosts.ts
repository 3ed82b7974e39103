import { randomInt } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { textOf } from '../amqp/performatives';
import { addressOf } from '../amqp/transport';
import type { AmqpValue } from '../message/typed';
import type { Endpoint, ReconnectSettings } from '../options/settings';

const MAX_ADVERTISED = 32;

/** The user's hosts, and after them those that the latest broker advertised. */
export class Hosts {
  readonly #configured: readonly Endpoint[];
  readonly #advertisedHosts: ReconnectSettings['advertisedHosts'];
  #known: readonly Endpoint[];

  constructor(
    configured: readonly Endpoint[],
    { randomize, advertisedHosts }: Pick<ReconnectSettings, 'randomize' | 'advertisedHosts'> = {},
  ) {
    this.#configured = randomize ? shuffled(configured) : configured;
    this.#advertisedHosts = advertisedHosts;
    this.#known = this.#configured;
  }

  /** Every host once, in order; the one that was just lost comes last. */
  pass(lost: Endpoint | undefined): Endpoint[] {
    const all = this.#known;
    const next = all.findIndex((endpoint) => lost !== undefined && same(endpoint, lost)) + 1;
    return [...all.slice(next), ...all.slice(0, next)];
  }

  learn(serverList: AmqpValue | undefined, from: Endpoint): void {
    if (!Array.isArray(serverList) || serverList.length === 0 || this.#advertisedHosts === 'ignore') return;
    const known = this.#advertisedHosts === 'replace' ? [] : [...this.#configured];
    // Keep the current host in the list too, since a backup that has taken over advertises only the old primary.
    for (const endpoint of [
      from,
      ...serverList.slice(0, MAX_ADVERTISED).map((server) => endpointNamedBy(server, from)),
    ]) {
      if (endpoint !== undefined && !known.some((other) => same(other, endpoint))) known.push(endpoint);
    }
    this.#known = known;
  }
}

/** Reads a redirect or an advertised server. Returns `undefined` if it is malformed or would drop TLS. */
export function endpointNamedBy(server: AmqpValue, from: Endpoint): Endpoint | undefined {
  if (!(server instanceof Map)) return undefined;
  const host = textOf(server.get('network-host'))?.replace(/^\[(.*)\]$/, '$1') ?? '';
  const port = Number(server.get('port'));
  if (!/^[\w.-]{1,255}$/.test(host) && !isIPv6(host)) return undefined;
  if (!Number.isInteger(port) || port < 1 || port > 65535) return undefined;
  const scheme = server.get('scheme');
  if (typeof scheme !== 'string') return { ...from, host, port };
  const [matched, webSocket, secure] = /^(?:amqp|(?:amqp)?(ws))(s)?$/i.exec(scheme) ?? [];
  if (matched === undefined || (from.secure && !secure && !from.mayLeaveTls)) return undefined;
  const path = server.get('path');
  const webSocketPath = webSocket && (typeof path === 'string' && path.startsWith('/') ? path : '/');
  return { ...from, host, port, secure: secure !== undefined, webSocketPath };
}

function shuffled(endpoints: readonly Endpoint[]): Endpoint[] {
  const left = [...endpoints];
  return endpoints.flatMap(() => left.splice(randomInt(left.length), 1));
}

function same(a: Endpoint, b: Endpoint): boolean {
  return addressOf(a).toLowerCase() === addressOf(b).toLowerCase();
}
