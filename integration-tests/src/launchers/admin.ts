export interface QueueCounts {
  readonly depth: number;
  readonly consumers: number;
}

/** A fresh view of a broker's queues that does not use our client. It holds no connection, so it needs no closing. */
export interface Admin {
  /** Messages that are not out with a consumer. Rejects if there is no such queue. */
  depth(queue: string): Promise<number>;
  /** Rejects if there is no such queue. */
  consumerCount(queue: string): Promise<number>;
  hasQueue(queue: string): Promise<boolean>;
  /** Makes a durable queue, unless it is there. */
  createQueue(queue: string): Promise<void>;
  /** Deletes a queue, also under its consumers. A missing one is fine. */
  deleteQueue(queue: string): Promise<void>;
}

export interface ConnectionAdmin {
  /**
   * Has the broker close the AMQP connections with this container id, or all of them, which suits only a broker of the
   * test's own. Gives how many it closed. RabbitMQ sends a close frame; Artemis only drops the socket.
   */
  closeConnections(containerId?: string): Promise<number>;
}

/** The reading half of an admin view. `read` gives undefined for a missing queue. */
export function queueReadings(
  read: (queue: string) => Promise<QueueCounts | undefined>,
): Pick<Admin, 'depth' | 'consumerCount' | 'hasQueue'> {
  const existing = async (queue: string) => {
    const counts = await read(queue);
    if (!counts) throw new Error(`The broker has no queue "${queue}"`);
    return counts;
  };
  return {
    depth: async (queue) => (await existing(queue)).depth,
    consumerCount: async (queue) => (await existing(queue)).consumers,
    hasQueue: async (queue) => (await read(queue)) !== undefined,
  };
}

/** The view that a Java launcher serves: GET, PUT or DELETE of a queue's name, answered with its counts. */
export function httpAdmin(broker: string, { host, adminPort }: { host: string; adminPort: number }): Admin {
  const ask = async (method: string, queue: string) => {
    const url = `http://${host}:${adminPort}/${encodeURIComponent(queue)}`;
    const response = await fetch(url, { method, signal: AbortSignal.timeout(20_000) });
    if (!response.ok) throw new Error(`${broker} refused ${method} of "${queue}": ${await response.text()}`);
    return ((await response.json()) as QueueCounts | null) ?? undefined;
  };
  return {
    ...queueReadings((queue) => ask('GET', queue)),
    createQueue: async (queue) => void (await ask('PUT', queue)),
    deleteQueue: async (queue) => void (await ask('DELETE', queue)),
  };
}
