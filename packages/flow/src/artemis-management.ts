/** How to ask Artemis for an attribute of a queue. The request's body is `'[]'`, and it needs the `manage` permission. */
export const artemisManagement = {
  address: 'activemq.management',

  /** The application properties of the request. Queue names are unique, so an `address::` prefix is dropped. */
  question(queue: string, attribute: string): Record<string, string> {
    return { _AMQ_ResourceName: `queue.${queue.split('::').at(-1)}`, _AMQ_Attribute: attribute };
  },

  /** Returns the attribute's value, or `undefined` if the request failed. */
  answerIn(properties: Readonly<Record<string, unknown>> | undefined, body: unknown): unknown {
    if (properties?._AMQ_OperationSucceeded !== true) return undefined;
    try {
      return JSON.parse(String(body))[0];
    } catch {
      return undefined;
    }
  },
};
