import { ConfigurationError } from '../message/errors';

const nativeStart = /^(failover:(?:\/\/)?)?\(?\s*(tcp|nio|ssl|tls|nio\+ssl):\/\//i;
const nativeHost = /(?:^|[(,:/\s])[a-z+]+:\/\/([\w.-]{1,253}|\[[\da-f:.]{2,45}\])(?::(\d{1,5}))?(?=[?,)/\s]|$)/gi;
const MAX_SUGGESTED_CHARS = 600;

/** Refuses what a client of another protocol would take, and says what to write in its place. */
export function refuseForeignUrl(text: string): void {
  if (/^(endpoint=)?sb:\/\//i.test(text)) {
    throw new ConfigurationError(
      'The url is for Azure Service Bus, which is not supported: it gives the outcomes of a delivery other meanings.',
    );
  }
  const [, failover, scheme] = nativeStart.exec(text) ?? [];
  if (scheme === undefined) return;
  // Artemis takes every protocol on one port. ActiveMQ Classic, whose forms these are, has a port for each.
  const classic = failover !== undefined || scheme.toLowerCase() !== 'tcp';
  const secure = /ssl|tls/i.test(scheme) || /[?&;]sslEnabled=true/i.test(text);
  const standardPort = secure ? '5671' : '5672';
  const urlOf = (host: string, port = '61616') =>
    `${secure ? 'amqps' : 'amqp'}://${host}:${classic && port.startsWith('616') ? standardPort : port}`;
  // If the text has an @, any part before it may be a password, so suggest no hosts.
  const hosts = text.includes('@') ? [] : [...text.replace(/password=.*/is, '').matchAll(nativeHost)];
  const urls = hosts.map(([, host = '', port]) => urlOf(host, port)).join(',');
  const suggestion = urls === '' || urls.length > MAX_SUGGESTED_CHARS ? urlOf('host') : urls;
  const port = classic
    ? "Check that this is the broker's AMQP port."
    : `Artemis takes AMQP on that port too, and ActiveMQ Classic on ${standardPort}.`;
  throw new ConfigurationError(
    `The url has the scheme ${scheme}://, which is for a broker's own protocol and not for AMQP 1.0. Write ${suggestion} instead. ${port}`,
  );
}
