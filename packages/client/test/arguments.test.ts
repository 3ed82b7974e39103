import 'reflect-metadata';
import { on, once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { PGlite } from '@electric-sql/pglite';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import * as client from 'rhea-jms';
import * as admin from 'rhea-jms/admin';
import * as gate from 'rhea-jms/gate';
import * as nestjs from 'rhea-jms/nestjs';
import * as opentelemetry from 'rhea-jms/opentelemetry';
import * as postgres from 'rhea-jms/postgres';
import * as testing from 'rhea-jms/testing';
import ts from 'typescript';
import { beforeAll, describe, expect, test } from 'vitest';

const { ConnectionFactory, long, queue, topic } = client;
const exported = { ...client, ...admin, ...gate, ...nestjs, ...opentelemetry, ...postgres, ...testing };

/** Every function, constructor and method in the API reports, which `npm test` compares with the build. */
function publicCalls() {
  const folder = new URL('../../../api/', import.meta.url);
  const code = readdirSync(folder).map((file) => readFileSync(new URL(file, folder), 'utf8').split(/```\w*/)[1]);
  const { statements } = ts.createSourceFile('api.ts', code.join('\n'), ts.ScriptTarget.Latest, true);
  const hasFlag = (node, flag) => (ts.getCombinedModifierFlags(node) & flag) !== 0;
  const callOf = (owner, node) => ({
    owner,
    name: ts.isConstructorDeclaration(node) ? 'constructor' : node.name.getText(),
    isStatic: hasFlag(node, ts.ModifierFlags.Static),
    rejects: node.type?.getText().startsWith('Promise<') ?? false,
    parameters: node.parameters.map((parameter) => parameter.name.getText()),
  });
  // The language itself calls a member that a symbol names, such as `Symbol.asyncDispose`.
  const isCallable = (member) =>
    (ts.isMethodDeclaration(member) || ts.isMethodSignature(member) || ts.isConstructorDeclaration(member)) &&
    !(member.name && ts.isComputedPropertyName(member.name)) &&
    !hasFlag(member, ts.ModifierFlags.NonPublicAccessibilityModifier);
  return statements.flatMap((node) =>
    ts.isFunctionDeclaration(node)
      ? callOf('function', node)
      : (node.members ?? []).filter(isCallable).map((member) => callOf(node.name.text, member)),
  );
}

/** Interfaces that the application or another library implements. */
const implementedElsewhere = [
  'Queryable',
  'Pool',
  'EmbeddedDatabase',
  'JmsModuleAsyncOptions',
  'RheaParent',
  'PromiseParent',
];

const exempt = {
  'JmsError.constructor': 'a refusal would hide the failure that is being reported',
  'UnsupportedFeatureError.constructor': 'likewise',
  'GateError.constructor': 'likewise',
  'Message.toJSON': 'JSON.stringify passes a key',
  'function.selector': 'a template tag uses all its arguments',
};

/** These pass their options on, to rhea or to the start of the Nest application. */
const passOptionsOn = ['Gate.openReceiver', 'Gate.createReceiver', 'JmsModule.forRoot', 'function.JmsListener'];

const calls = publicCalls()
  .map((call) => ({ ...call, title: `${call.owner}.${call.name}` }))
  .filter(({ owner, title }) => !implementedElsewhere.includes(owner) && !(title in exempt));

const orders = queue('orders');
let instances = {};
let samples = {};

async function startNest(imports, providers = []) {
  class Application {}
  Module({ imports, providers })(Application);
  return NestFactory.createApplicationContext(Application, { logger: false, abortOnError: false });
}

beforeAll(async () => {
  const broker = await testing.startTestBroker();
  const factory = new ConnectionFactory({ url: broker.url });
  const context = await factory.createContext();
  const { connection } = context;
  const session = await connection.createSession();
  const consumer = await context.createConsumer(orders);
  await session.send(orders, 'text');
  const message = await consumer.receive();
  const pool = await connection.createListenerPool(queue('idle'), { onMessage() {} });
  const database = await PGlite.create();
  const outbox = await postgres.openOutbox(database);
  const relay = await outbox.startRelay(connection);
  const application = await startNest([nestjs.JmsModule.forRoot({ url: broker.url })]);
  const instrumentation = opentelemetry.instrument();
  instrumentation.disable();
  instances = {
    Admin: await admin.createAdmin(connection),
    Browser: await session.createBrowser(orders),
    Connection: connection,
    ConnectionFactory: factory,
    Consumer: consumer,
    Context: context,
    Emitter: connection,
    Gate: gate.createGate(),
    Inbox: await postgres.openInbox(database, 'billing'),
    Instrumentation: instrumentation,
    JmsHealthIndicator: application.get(nestjs.JmsHealthIndicator),
    JmsPools: application.get(nestjs.JmsPools),
    JmsTemplate: application.get(nestjs.JmsTemplate),
    ListenerPool: pool,
    Message: message,
    Outbox: outbox,
    Producer: await session.createProducer(orders),
    Relay: relay,
    Requestor: await session.createRequestor(orders),
    Session: session,
    TemporaryDestination: await session.createTemporaryQueue(),
    TestBroker: broker,
  };
  samples = {
    body: 'text',
    client: database,
    database,
    destination: orders,
    handler() {},
    items: [],
    name: 'name',
    queue: orders,
    topic: topic('prices'),
  };
  return async () => {
    for (const part of [application, relay, connection, database, broker]) await part.close();
  };
});

/** The error of a call, which must come as a rejection if the call gives a promise, and otherwise be thrown. */
async function errorOf({ owner, name, isStatic, rejects }, given) {
  const target =
    owner === 'function' ? exported : isStatic || name === 'constructor' ? exported[owner] : instances[owner];
  expect(target, `This test has no ${owner} to call`).toBeDefined();
  const call = () => (name === 'constructor' ? new exported[owner](...given) : target[name](...given));
  if (rejects)
    return call().then(
      () => undefined,
      (error) => error,
    );
  try {
    call();
  } catch (error) {
    return error;
  }
}

const unknown = { unknownOption: true };
const refusal = (text) => ({
  code: expect.stringMatching(/^INVALID_(OPTION|ARGUMENT)$/),
  message: expect.stringMatching(text),
});

describe('no argument is ignored', () => {
  test('in any entry point', () => {
    const functions = Object.keys(exported).filter(
      (name) => typeof exported[name] === 'function' && !/^class\b/.test(exported[name]),
    );
    const covered = [...calls.map(({ title }) => title), ...Object.keys(exempt)];
    expect(covered).toEqual(expect.arrayContaining(functions.map((name) => `function.${name}`)));
    expect(publicCalls().map(({ owner, name }) => `${owner}.${name}`)).toEqual(
      expect.arrayContaining([...Object.keys(exempt), ...passOptionsOn]),
    );
  });

  test.each(calls)('$title refuses an option after its last argument', async (call) => {
    const error = await errorOf(call, [...call.parameters.map((name) => samples[name]), unknown]);
    expect(error).toMatchObject(refusal(call.name === 'JmsBody' ? /only pipes|"unknownOption"/ : /"unknownOption"/));
  });

  const withOptions = calls.filter(
    ({ title, parameters }) => parameters.includes('options') && !passOptionsOn.includes(title),
  );

  test.each(withOptions)('$title refuses an unknown option', async (call) => {
    const given = call.parameters.map((name) => (name === 'options' ? unknown : samples[name]));
    expect(await errorOf(call, given)).toMatchObject(refusal(/Unknown option "unknownOption"/));
  });

  test('a Nest application does not start with an unknown option of its module or of a listener', async () => {
    const { url } = instances.TestBroker;
    await expect(startNest([nestjs.JmsModule.forRoot({ url, ...unknown })])).rejects.toMatchObject(
      refusal(/"unknownOption"/),
    );
    class Orders {
      handle() {}
    }
    nestjs.JmsListener(orders, unknown)(Orders.prototype, 'handle', { value: Orders.prototype.handle });
    await expect(startNest([nestjs.JmsModule.forRoot({ url })], [Orders])).rejects.toMatchObject(
      refusal(/"unknownOption"/),
    );
  });

  test('nor is one of another type, and its value is not shown', async () => {
    const { Connection: connection, JmsHealthIndicator: health } = instances;
    await expect(connection.close(5000)).rejects.toThrow('close() takes no arguments, so it would ignore a number.');
    expect(() => long(1, 'secret')).toThrow('long() takes only 1 argument, so it would ignore a string.');
    expect(() => health.isLive(unknown)).toThrow('must be a string');
    expect(connection.state).toBe('started');
  });
});

describe('as a callback', () => {
  test.each([
    ['a signal handler', ['SIGTERM', 15]],
    ['an abort listener', [new Event('abort')]],
    ['a function that is given undefined', [undefined]],
  ])('close() works as %s', async (_kind, given) => {
    const connection = await instances.ConnectionFactory.createConnection();
    await connection.close(...given);
    expect(connection.state).toBe('closed');
  });

  test('long() works in map()', () => {
    expect([1, 2].map(long)).toEqual([long(1), long(2)]);
  });
});

describe("Node's events module", () => {
  test("reads a connection's events in a loop", async () => {
    await using broker = await testing.startTestBroker();
    await using connection = await new ConnectionFactory({ url: broker.url }).createConnection();
    const interruptions = on(connection, 'interrupted');
    const restored = once(connection, 'restored');
    broker.dropConnections();
    expect((await interruptions.next()).value).toMatchObject([{ code: 'CONNECTION' }]);
    await restored;
    expect(await interruptions.return()).toMatchObject({ done: true });
  });

  test("reads a pool's events in a loop", async () => {
    const pauses = on(instances.ListenerPool, 'paused');
    await instances.ListenerPool.pause();
    expect((await pauses.next()).value).toMatchObject([{ reason: 'manual' }]);
    await pauses.return();
  });

  test.each([
    ['on', 'error'],
    ['once', 'error'],
    ['off', 'interupted'],
  ])("but the application's own %s('%s') is refused", (method, name) => {
    expect(() => instances.Connection[method](name, () => {})).toThrow(`Unknown event "${name}"`);
  });
});
