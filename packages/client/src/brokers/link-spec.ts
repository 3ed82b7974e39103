import type { AmqpValue, Described } from '../message/typed';

/** One end of a link. */
export interface Terminus {
  readonly address?: string | undefined;
  readonly capabilities?: readonly string[] | undefined;
  /** Outlives the link, so the link must detach without closing. */
  readonly durable?: boolean | undefined;
  /** The broker makes and names the node. */
  readonly dynamic?: boolean | undefined;
  /** Messages are copied to the link, not moved. */
  readonly copy?: boolean | undefined;
  readonly filters?: Readonly<Record<string, Described>> | undefined;
}

/** What to put in an attach. */
export interface LinkSpec {
  readonly name: string;
  /** The broker's end: the source of a receiving link, the target of a sending one. `null` looks one up by name. */
  readonly node: Terminus | 'coordinator' | null;
  /** The address of our own end. */
  readonly localAddress?: string | undefined;
  readonly presettled?: boolean | undefined;
  readonly desiredCapabilities?: readonly string[] | undefined;
  readonly properties?: Readonly<Record<string, AmqpValue>> | undefined;
  /** Names the node in errors. */
  readonly label: string;
}

/** What the broker's attach said. */
export interface AttachReply {
  readonly address: string | undefined;
  /** The filters that the broker confirmed, by their keys. */
  readonly filters: ReadonlyMap<AmqpValue, AmqpValue>;
  /** Whether the broker confirmed that it copies messages. */
  readonly copies: boolean;
  readonly offeredCapabilities: readonly string[];
  readonly maxMessageBytes: number;
}

/** What the broker's open said. */
export interface PeerInfo {
  readonly containerId: string;
  readonly offeredCapabilities: readonly string[];
  readonly properties: ReadonlyMap<AmqpValue, AmqpValue>;
}
