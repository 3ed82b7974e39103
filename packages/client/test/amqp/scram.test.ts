import { describe, expect, test } from 'vitest';
import { Scram } from '../../src/amqp/scram';
import { failure, startPeer, watch } from '../failover/watched';

const sha256 = {
  source: 'RFC 7677',
  hash: 'sha256',
  nonce: 'rOprNGfwEbeRWgbNEkqO',
  serverFirst: 'r=rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0,s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096',
  proof: 'dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=',
  serverFinal: 'v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=',
};
// No RFC has an example for SHA-512, which a real Artemis checks. This one shows that nothing depends on the hash.
const sha1 = {
  source: 'RFC 5802',
  hash: 'sha1',
  nonce: 'fyko+d2lbbFgONRv9qkxdawL',
  serverFirst: 'r=fyko+d2lbbFgONRv9qkxdawL3rfcNHYJY1ZVvWVs7j,s=QSXCR+Q6sek8bf92,i=4096',
  proof: 'v0X8v3Bz2T0CJGbJQyF0X+HI4Ts=',
  serverFinal: 'v=rmF9pqV8S7suAoZWja4dJRkFsKQ=',
};
const begin = (password = 'pencil') => new Scram(sha256.hash, 'user', password, sha256.nonce);
const answer = async (scram, challenge) => String(await scram.respond(Buffer.from(challenge)));

test.each([sha256, sha1])('the example of $source', async ({ hash, nonce, serverFirst, proof, serverFinal }) => {
  const scram = new Scram(hash, 'user', 'pencil', nonce);
  expect(String(scram.initialResponse)).toBe(`n,,n=user,r=${nonce}`);
  expect(await answer(scram, serverFirst)).toBe(`c=biws,${serverFirst.split(',')[0]},p=${proof}`);
  expect(() => scram.confirm(Buffer.from(serverFinal.replace('v=', 'v=AAAA')))).toThrow('impostor');
  expect(() => scram.confirm(Buffer.from(serverFinal))).not.toThrow();
});

test('names are escaped, and passwords normalised as RFC 4013 says', async () => {
  expect(String(new Scram('sha256', 'a=b,c', '', 'x').initialResponse)).toBe('n,,n=a=3Db=2Cc,r=x');
  expect(await answer(begin('pen\u00adc\u2170l'), sha256.serverFirst)).toContain(sha256.proof);
});

test.each([
  ['nonsense', 'cannot be read'],
  ['r=another,s=AAAA,i=4096', 'does not answer this login'],
  [`r=${sha256.nonce}x,s=AAAA,i=0`, 'SCRAM iterations'],
  [`r=${sha256.nonce}x,s=AAAA,i=2000000000`, 'SCRAM iterations'],
])('the challenge %s is refused', async (challenge, said) => {
  await expect(answer(begin(), challenge)).rejects.toThrow(said);
});

describe('on the wire', () => {
  const login = { username: 'ann', password: 'secret' };
  const tried = (peer) => peer.received.ofType('sasl-init').map(({ mechanism }) => mechanism);

  async function refusingScram(mechanisms) {
    const peer = await startPeer({ mechanisms });
    peer.on('sasl-init', ({ frame, answer }) => answer({ code: frame.mechanism === 'PLAIN' ? 0 : 1 }));
    return peer;
  }

  test('a broker that says yes without proof is not trusted', async () => {
    const peer = await startPeer({ mechanisms: ['PLAIN', 'SCRAM-SHA-256'] });
    const error = await failure(watch(peer.url, login));
    expect(error).toMatchObject({ name: 'SecurityError', message: expect.stringContaining('impostor') });
    expect(tried(peer)).toEqual(['SCRAM-SHA-256']);
  });

  test('the strongest mechanism is tried, and without TLS its refusal does not give the password away', async () => {
    const peer = await refusingScram(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']);
    const error = await failure(watch(peer.url, login));
    expect(error).toMatchObject({
      name: 'SecurityError',
      message: expect.stringContaining('amqp.saslMechanisms=PLAIN'),
    });
    expect(tried(peer)).toEqual(['SCRAM-SHA-512']);
  });

  test.each([
    ['PLAIN', ['PLAIN']],
    ['SCRAM-SHA-256,PLAIN', ['SCRAM-SHA-256', 'PLAIN']],
  ])('a URL that allows %s logs in by PLAIN', async (allowed, expected) => {
    const peer = await refusingScram(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']);
    await watch(`${peer.url}?amqp.saslMechanisms=${allowed}`, login);
    expect(tried(peer)).toEqual(expected);
  });

  test('a broker that offers no SCRAM, as RabbitMQ and Artemis do by default, gets PLAIN', async () => {
    const peer = await refusingScram(['ANONYMOUS', 'PLAIN']);
    await watch(peer.url, login);
    expect(tried(peer)).toEqual(['PLAIN']);
  });

  test('a URL that allows only SCRAM never sends the password', async () => {
    const peer = await refusingScram(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']);
    const error = await failure(watch(`${peer.url}?amqp.saslMechanisms=SCRAM-SHA-256`, login));
    expect([error.name, tried(peer)]).toEqual(['SecurityError', ['SCRAM-SHA-256']]);
  });
});
