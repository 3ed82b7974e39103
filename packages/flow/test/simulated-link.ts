import { expect, vi } from 'vitest';
import { BufferedDriver } from '../src/buffered-driver';

export const ANSWER_TIMEOUT_MS = 1000;

/**
 * A driver on one end of an ordered wire and a model of a queue on the other. Frames move only when a test says so,
 * which lets any event land between a question and its answer.
 */
export class SimulatedLink {
  driver;
  queue = [];
  published = 0;
  handedOver = [];
  accepted = [];
  busy = 0;
  unsettled = [];
  waits = [];
  commands = [];
  toBroker = [];
  toClient = [];
  sender = undefined;
  #deliveryCount = 0;
  #setup;
  #resume;

  constructor(setup) {
    this.#setup = setup;
    const port = {
      flow: (credit, drain) => this.#flow(credit, drain),
      giveBack: (id) => this.#giveBack(id),
      attach: () => this.#send('attach', () => this.#attach()),
      detach: () => this.#detach(),
      changed() {},
      timeoutError: (unanswered) => new Error(`no answer to ${unanswered}`),
    };
    this.driver = new BufferedDriver(port, { answerTimeoutMs: ANSWER_TIMEOUT_MS, warm: setup.warm ?? false });
    this.driver.hold('stopped');
    this.driver.configure(setup);
    this.driver.online();
  }

  /** A renewal also needs the `returning` hold, so it is shared through `suspend`. */
  hold(hold) {
    if (hold === 'returning') this.#resume ??= this.driver.suspend();
    else this.driver.hold(hold);
  }

  lift(hold) {
    if (hold !== 'returning') return this.driver.lift(hold);
    this.#resume?.();
    this.#resume = undefined;
  }

  publish(count) {
    for (let i = 0; i < count; i++) this.queue.push(this.published++);
    this.#dispatch();
  }

  take() {
    const peeked = this.driver.peek();
    const id = this.driver.take();
    expect(id).toBe(peeked);
    if (id === undefined) return false;
    expect(this.driver.held, 'handed over under a hold').toBe(false);
    expect(this.driver.machine.phase, 'handed over from a link that is going').not.toBe('detaching');
    this.handedOver.push(id);
    this.unsettled.push(id);
    this.busy++;
    return true;
  }

  finish() {
    if (this.busy === 0) return;
    this.busy--;
    this.driver.done();
  }

  accept() {
    const id = this.unsettled.shift();
    if (id === undefined) return;
    this.#send('accept', () => {
      if (this.sender?.unsettled.delete(id)) this.accepted.push(id);
    });
    this.driver.settled();
  }

  recover() {
    const ids = this.unsettled.splice(0);
    this.handedOver.length -= ids.length;
    this.driver.requeue(ids);
  }

  cut() {
    this.toBroker = [];
    this.toClient = [];
    this.unsettled = [];
    this.#dropSender();
    this.driver.lost();
  }

  watch(promise) {
    const wait = { state: 'pending' };
    this.waits.push(wait);
    promise.then(
      () => Object.assign(wait, { state: 'resolved' }),
      (error) => Object.assign(wait, { state: error.message }),
    );
    return wait;
  }

  /** Moves frames until both directions are empty. */
  flush() {
    for (let turns = 0; this.toBroker.length + this.toClient.length > 0; turns++) {
      if (turns > 10_000) throw new Error('the two ends never stop talking');
      this.toBroker.shift()?.();
      this.toClient.shift()?.();
    }
  }

  async pass(ms) {
    await vi.advanceTimersByTimeAsync(ms);
  }

  #send(command, frame) {
    this.commands.push(command);
    this.toBroker.push(frame);
  }

  #flow(credit, drain) {
    const { machine } = this.driver;
    expect(machine.phase).toBe('attached');
    if (!drain) expect(machine.blocked, 'granted under a hold').toBe(false);
    const end = this.#deliveryCount + credit;
    this.#send(`${drain ? 'drain' : 'grant'} ${credit}`, () => {
      const { sender } = this;
      sender.credit = Math.max(0, end - sender.deliveryCount);
      this.#dispatch();
      if (!drain || (sender.credit === 0 && !this.#setup.answersEveryDrain)) return;
      sender.deliveryCount += sender.credit;
      sender.credit = 0;
      const { deliveryCount } = sender;
      this.toClient.push(() => {
        const spent = deliveryCount - this.#deliveryCount;
        this.#deliveryCount = deliveryCount;
        this.driver.flowed(spent, true);
      });
    });
  }

  #giveBack(id) {
    if (this.#setup.keeps?.(id)) return false;
    this.#send(`release ${id}`, () => {
      if (this.sender?.unsettled.delete(id)) this.#requeue([id]);
    });
    return true;
  }

  #attach() {
    expect(this.sender, 'attached twice').toBeUndefined();
    this.sender = { credit: 0, deliveryCount: 0, unsettled: new Set() };
    this.toClient.push(() => {
      this.#deliveryCount = 0;
      this.driver.attached();
    });
  }

  #detach() {
    expect(this.#setup.detachable).toBe(true);
    if (!this.driver.machine.isRenewing)
      expect([...this.unsettled, ...this.driver.unseen()], 'detached with messages').toEqual([]);
    this.#send('detach', () => {
      this.#dropSender();
      this.toClient.push(() => {
        this.unsettled = [];
        this.driver.detached();
      });
    });
  }

  #dropSender() {
    const returned = [...(this.sender?.unsettled ?? [])];
    this.sender = undefined;
    this.#requeue(returned);
  }

  #requeue(ids) {
    this.queue = [...this.queue, ...ids].sort((a, b) => a - b);
    this.#dispatch();
  }

  #dispatch() {
    const { sender } = this;
    while (sender?.credit > 0 && this.queue.length > 0) {
      const id = this.queue.shift();
      sender.credit--;
      sender.deliveryCount++;
      sender.unsettled.add(id);
      this.toClient.push(() => {
        this.#deliveryCount++;
        this.driver.received(id);
      });
    }
  }
}
