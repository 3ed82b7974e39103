import { CreditDriver, type CreditPort } from './credit-driver';
import { Fifo } from './fifo';

/** What a buffered driver needs of a receiving link. No method may throw or run the application's code. */
export interface LinkPort<Item> extends Omit<CreditPort, 'returnBuffer'> {
  /** Returns an unseen message to the broker. If the result is `false`, the message stays in the buffer. */
  giveBack(item: Item): boolean;
}

class Messages<Item> {
  readonly buffer = new Fifo<Item>();
  busy = 0;
  unsettled = 0;

  get buffered(): number {
    return this.buffer.size;
  }
}

/** A credit driver that also keeps the messages, and hands them over in the order of arrival. */
export class BufferedDriver<Item> extends CreditDriver {
  readonly #messages: Messages<Item>;

  constructor(port: LinkPort<Item>, options: { answerTimeoutMs: number; warm: boolean }) {
    const messages = new Messages<Item>();
    super(
      {
        flow: (credit, drain) => port.flow(credit, drain),
        attach: () => port.attach(),
        detach: () => port.detach(),
        identify: () => port.identify?.(),
        changed: () => port.changed(),
        timeoutError: (unanswered) => port.timeoutError(unanswered),
        returnBuffer: () => this.returnUnseen((item) => port.giveBack(item)),
      },
      messages,
      options,
    );
    this.#messages = messages;
  }

  /** Counts deliveries that the application got before the driver took over the link. Call `settled` for each. */
  adoptUnsettled(count: number): void {
    this.#messages.unsettled += count;
  }

  override detached(): void {
    this.#forgetLink();
    super.detached();
  }

  override lost(): void {
    this.#forgetLink();
    super.lost();
  }

  received(item: Item): void {
    this.#messages.buffer.push(item);
    this.transferred();
  }

  /** The message that `take` would return. There is none while a hold is in place or the link is detaching. */
  peek(): Item | undefined {
    return this.machine.delivering ? this.#messages.buffer.at(0) : undefined;
  }

  /** The buffer, front first. */
  unseen(): Item[] {
    return this.#messages.buffer.toArray();
  }

  /** Hands over the next message. Follow with `done`, and with `settled` unless the link is lost first. */
  take(): Item | undefined {
    const messages = this.#messages;
    const item = this.machine.delivering ? messages.buffer.shift() : undefined;
    if (item === undefined) return undefined;
    messages.busy++;
    messages.unsettled++;
    return item;
  }

  done(): void {
    this.#messages.busy--;
    this.recount();
  }

  /** `done` and `demand` in one step, so that no credit is granted or taken back between them. */
  doneAndDemand(limit: number, batch: number): void {
    this.#messages.busy--;
    this.demand(limit, batch);
  }

  settled(): void {
    if (this.#messages.unsettled > 0) this.#messages.unsettled--;
    if (this.held) this.recount();
  }

  /** Puts messages that were taken, and not settled, back at the front. */
  requeue(items: Item[]): void {
    const messages = this.#messages;
    messages.buffer.replace(items.concat(this.unseen()));
    messages.unsettled = Math.max(0, messages.unsettled - items.length);
    this.requeued();
  }

  /** Offers each buffered message to `giveBack` in order, and removes those that it returned to the broker. */
  returnUnseen(giveBack: (item: Item) => boolean): void {
    const { buffer } = this.#messages;
    const before = buffer.size;
    buffer.replace(this.unseen().filter((item) => !giveBack(item)));
    this.gaveBack(before - buffer.size);
  }

  #forgetLink(): void {
    this.#messages.buffer.replace([]);
    this.#messages.unsettled = 0;
  }
}
