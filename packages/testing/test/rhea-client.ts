import { connect as connectSocket } from 'node:net';
import rhea from 'rhea';
import { startTestBroker } from 'rhea-jms/testing';
import { expect, onTestFinished } from 'vitest';

const TRANSFER_STATE_FIELD = 7;

export async function startBroker(options?) {
  const broker = await startTestBroker(options);
  onTestFinished(() => broker.close());
  return broker;
}

/** A broker and a client of it. */
export async function setUp(options?) {
  const broker = await startBroker(options);
  return { broker, client: await connect(broker) };
}

export function event(emitter, ...names): Promise<rhea.EventContext> {
  return new Promise((resolve) => {
    for (const name of names) emitter.once(name, resolve);
  });
}

/** Plain rhea, with no reconnect, no credit of its own and no automatic outcome. */
export function dial({ port }, options = {}) {
  const container = rhea.create_container();
  const errors = [];
  container.on('error', (error) => errors.push(error));
  const connection = container.connect({ host: '127.0.0.1', port, reconnect: false, tcp_no_delay: true, ...options });
  for (const name of ['sender_error', 'receiver_error', 'session_error', 'connection_error', 'disconnected']) {
    connection.on(name, () => {});
  }
  const ended = event(connection, 'connection_error', 'connection_close', 'disconnected');
  onTestFinished(() => {
    connection.socket.destroy(new Error('The test has ended.'));
    expect(errors).toEqual([]);
  });
  return { connection, ended, opened: event(connection, 'connection_open') };
}

export async function connect(server, options = {}) {
  const { connection, ended, opened } = dial(server, options);
  await opened;
  return { connection, ended, ...linksOf(connection), close: () => close(connection, 'connection_close') };
}

export function linksOf(parent) {
  return {
    sender: (target, options?) => openSender(parent, target, options),
    receiver: (source, options?) => openReceiver(parent, source, options),
    /** Sends each message, or each body, and checks that all were accepted. */
    async send(target, ...messages) {
      const sender = await openSender(parent, target);
      const outcomes = await Promise.all(messages.map((message) => sender.send(message)));
      expect(outcomes.map(({ outcome }) => outcome)).toEqual(messages.map(() => 'accepted'));
      await sender.close();
    },
    /** Accepts all that a source has, and gives the messages. */
    async takeAll(source, options?) {
      const receiver = await openReceiver(parent, source, { autoaccept: true, ...options });
      await receiver.pull(1000);
      await receiver.close();
      return receiver.messages;
    },
  };
}

async function close(endpoint, answer, method = 'close') {
  const answered = event(endpoint, answer);
  endpoint[method]();
  await answered;
  await new Promise(setImmediate);
  return endpoint.error;
}

async function openSender(parent, target, options = {}) {
  const link = parent.open_sender({ target, ...options });
  const closed = event(link, 'sender_close').then(() => link.error);
  const waiting = new Map();
  link.on('settled', ({ delivery }) => {
    const state = delivery.remote_state;
    waiting.get(delivery)?.({ outcome: state?.constructor.composite_type, error: state?.error, state });
  });
  await event(link, 'sender_open');
  return {
    link,
    closed,
    close: () => close(link, 'sender_close'),
    /** Takes a message, a body, or encoded bytes. */
    send(message, { state, format = 0 } = {}) {
      const bytes = Buffer.isBuffer(message) ? message : encode(message);
      const delivery = link.send(bytes, undefined, format);
      if (state) withTransferState(link.session, state);
      return new Promise((resolve) => waiting.set(delivery, resolve));
    },
  };
}

/** rhea has no way to put a state on a transfer, so this adds it to the next one. */
function withTransferState(session, state) {
  const { output } = session;
  session.output = (frame, payload) => {
    if (payload) {
      frame.value[TRANSFER_STATE_FIELD] = state;
      session.output = output;
    }
    output.call(session, frame, payload);
  };
}

async function openReceiver(parent, source, { credit = 0, ...options } = {}) {
  const link = parent.open_receiver({ source, credit_window: 0, autoaccept: false, ...options });
  const closed = event(link, 'receiver_close').then(() => link.error);
  const messages = [];
  const deliveries = [];
  link.on('message', ({ message, delivery }) => {
    messages.push(message);
    deliveries.push(delivery);
  });
  await event(link, 'receiver_open');
  const grant = (count) => {
    link.drain = false;
    link.add_credit(count);
  };
  if (credit > 0) grant(credit);
  return {
    link,
    closed,
    messages,
    deliveries,
    grant,
    bodies: () => bodiesOf(messages),
    received: (count) => expect.poll(() => messages.length, { interval: 2 }).toBe(count),
    /** Adds credit and drains it, so that all that the broker has for this link has come. */
    async pull(count = 0) {
      const drained = event(link, 'receiver_drained');
      link.drain = true;
      link.add_credit(count);
      link.drain_credit();
      await drained;
      return bodiesOf(messages);
    },
    /** Settles one delivery in a tick of its own, since rhea mixes up the outcomes of a shared one. */
    async settle(index, method, argument?) {
      deliveries[index][method](argument);
      await new Promise(setImmediate);
    },
    close: () => close(link, 'receiver_close'),
    detach: () => close(link, 'receiver_close', 'detach'),
  };
}

export const encode = (message) => rhea.message.encode(typeof message === 'object' ? message : { body: message });
export const bodiesOf = (messages) => messages.map(({ body }) => body);
export const countsOf = (messages) => messages.map(({ body, delivery_count = 0 }) => [body, delivery_count]);
export const topic = (address, fields = {}) => ({ address, capabilities: ['topic'], ...fields });
export const selector = (text) => rhea.filter.selector(text);

/** Writes bytes, and gives all that the server answers before it ends the socket. */
export async function exchangeBytes({ port }, ...parts) {
  const socket = connectSocket(port, '127.0.0.1');
  socket.write(Buffer.concat(parts));
  return Buffer.concat(await socket.toArray());
}
