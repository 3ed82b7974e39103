import { RabbitMQModule, RabbitSubscribe } from '@golevelup/nestjs-rabbitmq';
import * as common from '@nestjs/common';
import * as core from '@nestjs/core';
import { LANES } from '../message.mjs';
import { startNest } from './nest-application.mjs';

export async function connect({ broker, load }) {
  let starting;
  const consumeWith = (prefetchCount) => (queue, listener) => {
    const connectionManagerOptions = { connectionOptions: { noDelay: true } };
    const options = { uri: broker.url, prefetchCount, connectionManagerOptions, enableDirectReplyTo: false };
    const decorator = RabbitSubscribe({ queue, createQueueIfNotExists: false });
    starting = startNest(common, core, RabbitMQModule.forRoot(options), decorator, (body, { properties }) =>
      listener(body, properties.headers.n),
    );
    return starting;
  };
  return { consume: consumeWith(LANES), deep: consumeWith(load.window), close: async () => (await starting).close() };
}
