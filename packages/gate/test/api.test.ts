import { fileURLToPath } from 'node:url';
import { createGate, GateError } from 'rhea-jms/gate';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { connect, connectPromised, promiseRheas, rheas } from './libraries';
import { startPeer } from './peer';

const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });

test.each([
  [{ detachAfter: 5 }, 'Unknown option "detachAfter" of createGate(). Did you mean "detachAfterMs"?'],
  [{ toString: 5 }, 'Unknown option "toString"'],
  [
    { detachAfterMs: '5000' },
    '"detachAfterMs" of createGate() must be a number of milliseconds from 0 to 2147483647, or Infinity',
  ],
  [{ detachAfterMs: 2 ** 31 }, '"detachAfterMs" of createGate() must be'],
  [{ drainTimeoutMs: Number.NaN }, '"drainTimeoutMs" of createGate() must be'],
  [{ maxReturns: -1 }, '"maxReturns" of createGate() must be a whole number from 0'],
  [{ prefetchedOnStop: 'drop' }, `"prefetchedOnStop" of createGate() must be 'release' or 'keep'`],
  [{ deferPrefetchUntilStarted: 'no' }, '"deferPrefetchUntilStarted" of createGate() must be true or false'],
  [null, 'The options of createGate() must be an object, not null'],
])('createGate refuses %j', (options, text) => {
  expect(() => createGate(options)).toThrow(refusal('INVALID_OPTION', text));
  expect(() => createGate(options)).toThrow(GateError);
});

test('the waits check their options, and an empty gate has nothing to wait for', async () => {
  const gate = createGate({ detachAfterMs: undefined });
  await expect(gate.idle(5000)).rejects.toEqual(refusal('INVALID_OPTION', 'must be an object, not a number'));
  await expect(gate.idle({ timeout: 5 })).rejects.toEqual(refusal('INVALID_OPTION', 'Unknown option "timeout"'));
  await expect(gate.stop({ signal: true })).rejects.toEqual(refusal('INVALID_OPTION', 'must be an AbortSignal'));
  await expect(Promise.all([gate.stop(), gate.idle({ timeoutMs: 0 })])).resolves.toEqual([undefined, undefined]);
});

test('a wrong argument is named', async () => {
  const peer = await startPeer();
  const connection = await connect(rheas[0].rhea, peer);
  const promised = await connectPromised(promiseRheas[0].library, peer);
  const gate = createGate();
  const wrong = (text) => refusal('INVALID_ARGUMENT', text);
  expect(() => gate.wrap(undefined)).toThrow(wrong('gate.wrap needs a receiver of rhea or rhea-promise'));
  expect(() => gate.wrap('amqp://user:secret@host')).toThrow(/not a string$/);
  expect(() => gate.wrap(connection)).toThrow(wrong('not an instance of Connection'));
  expect(() => gate.wrap(connection.open_sender('q'))).toThrow(wrong('not an instance of Sender'));
  const pending = promised.createReceiver({ source: 'q' });
  expect(() => gate.wrap(pending)).toThrow(wrong('await it first'));
  expect(() => gate.openReceiver(promised)).toThrow(wrong('use gate.createReceiver'));
  await expect(gate.createReceiver(connection)).rejects.toEqual(wrong('use gate.openReceiver'));
  await expect(gate.createReceiver({ createReceiver() {} })).rejects.toEqual(refusal('UNSUPPORTED_RHEA', '_session'));

  const receiver = await pending;
  await expect(gate.pause(receiver)).rejects.toEqual(wrong('not in this gate'));
  gate.wrap(gate.wrap(receiver));
  expect(gate.stats().receivers).toBe(1);
  expect(() => createGate().wrap(receiver)).toThrow(wrong('already in another gate'));
});

describe('to the compiler', () => {
  const { config } = ts.readConfigFile(inRepository('tsconfig.base.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, inRepository(''));

  test('the gate imports nothing of the JMS client', () => {
    const program = ts.createProgram([inRepository('packages/gate/src/index.ts')], { ...options, types: [] });
    const own = program.getSourceFiles().filter(({ fileName }) => !fileName.includes('/node_modules/'));
    expect(new Set(own.map(({ fileName }) => fileName.match(/\/packages\/(\w+)\//)[1]))).toEqual(
      new Set(['flow', 'gate']),
    );
  });

  test('the types are those of each library', () => {
    const program = ts.createProgram([inRepository('integration-tests/test/gate/types.fixture.ts')], options);
    const [fixture] = program.getRootFileNames();
    const problems = ts.getPreEmitDiagnostics(program, program.getSourceFile(fixture));
    expect(problems.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))).toEqual([]);
  });
});
