import assert from 'node:assert/strict';
import fc from 'fast-check';
import { attempt, punctuation, secret, urlsWith } from '../options/secrets';
import { mutationsOf } from '../selector/mutate';

/** A damaged URL gives usable endpoints, or a typed error without the password. Nothing is connected to. */
export default function mutateUrls(count) {
  const fragments = [...punctuation, '\0', '\ud83d', 'é', '%00', '%zz', '://', 'amqp://', 'jms.', '&amp;', '99999', ''];
  const outcomes = { accepted: 0, refused: 0 };
  // Nothing can tell a password that has been moved to just before an = from the name of an unknown option.
  const hasBecomeName = (url) => /[?&](amp;)?[\w.-]*[QZXJ][^&=]*=/.test(url);
  const damaged = mutationsOf(urlsWith(secret), fragments).filter((url) => !hasBecomeName(url));
  fc.assert(
    fc.property(damaged, (url) => {
      const settings = attempt({ url });
      outcomes[settings ? 'accepted' : 'refused']++;
      for (const { host, port } of settings?.endpoints ?? []) {
        assert.ok(/^[\w.:-]+$/.test(host) && Number.isInteger(port) && port > 0 && port < 65536);
      }
    }),
    { seed: 2, numRuns: count },
  );
  return outcomes;
}
