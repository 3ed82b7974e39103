import { once } from 'node:events';
import { createRequire } from 'node:module';
import { onTestFinished } from 'vitest';

// The older majors are installed beside the integration tests.
const load = createRequire(new URL('../../../integration-tests/package.json', import.meta.url));

export const rheas = [
  { name: 'rhea 3', rhea: load('rhea') },
  { name: 'rhea 2', rhea: load('rhea2') },
];

export const promiseRheas = [
  { name: 'rhea-promise 3', library: load('rhea-promise') },
  { name: 'rhea-promise 2', library: load('rhea-promise2') },
];

const optionsFor = ({ port, login }, options) => ({
  host: '127.0.0.1',
  port,
  reconnect: false,
  tcp_no_delay: true,
  ...login,
  ...options,
});

function dropAfterTest(connection) {
  connection.on('disconnected', () => {});
  onTestFinished(() => {
    connection.set_reconnect(false);
    clearTimeout(connection.scheduled_reconnect);
    connection.socket.destroy(new Error('The test is over'));
  });
}

export async function connect(rhea, server, options?) {
  const connection = rhea.create_container().connect(optionsFor(server, options));
  dropAfterTest(connection);
  await once(connection, 'connection_open');
  return connection;
}

export async function connectPromised(library, server, options?) {
  const connection = new library.Connection(optionsFor(server, options));
  dropAfterTest(connection._connection);
  return connection.open();
}

/** Each library behind one face, so that a test can run on all four. */
export const libraries = [
  ...rheas.map(({ name, rhea }) => ({
    name,
    connect: (server, options?) => connect(rhea, server, options),
    async session(connection) {
      const session = connection.create_session();
      session.begin();
      return session;
    },
    async open(gate, parent, options, onMessage) {
      const receiver = gate ? gate.openReceiver(parent, options) : parent.open_receiver(options);
      await once(receiver.on('message', onMessage), 'receiver_open');
      return receiver;
    },
    addCredit: (receiver, credit) => receiver.add_credit(credit),
    async close(receiver) {
      receiver.close();
      await once(receiver, 'receiver_close');
    },
  })),
  ...promiseRheas.map(({ name, library }) => ({
    name,
    connect: (server, options?) => connectPromised(library, server, options),
    session: (connection) => connection.createSession(),
    open(gate, parent, options, onMessage) {
      const all = { ...options, onMessage, onError() {} };
      return gate ? gate.createReceiver(parent, all) : parent.createReceiver(all);
    },
    addCredit: (receiver, credit) => receiver.addCredit(credit),
    close: (receiver) => receiver.close(),
  })),
];

/** A message handler that keeps what it is given. */
export function inbox(each = (_context) => {}) {
  const handler = (context) => {
    handler.bodies.push(context.message.body);
    handler.contexts.push(context);
    each(context);
  };
  handler.bodies = [];
  handler.contexts = [];
  return handler;
}

export { range, sorted } from '../../testing/test/numbers';

/** An async handler whose calls end when the test says so. */
export function heldHandler() {
  const handler = (context) => {
    handler.bodies.push(context.message.body);
    return new Promise((resolve, reject) => handler.calls.push({ context, resolve, reject }));
  };
  handler.bodies = [];
  handler.calls = [];
  return handler;
}
