import { startTestBroker } from 'rhea-jms/testing';
import { test } from 'vitest';
import { staysFlat, survivesMutations } from '../../packages/client/test/small-heap/run';
import { launchArtemis, launchRabbitMq } from '../src/launchers';
import { writeFigures } from './figures';

test.for(['messages', 'frames', 'selectors', 'urls'])(
  '100,000 mutations of %s, in a 256 MB heap, give only typed errors and no hang',
  async (module, { signal }) => writeFigures('endurance', module, await survivesMutations(module, 100_000, signal)),
);

test.for([
  ['The in-memory broker', startTestBroker],
  ['RabbitMQ', launchRabbitMq],
  ['Artemis', launchArtemis],
] as const)(
  '%s: heap and handles are flat over 1,000 reconnects and 10,000 consumers',
  async ([name, launch], { signal }) => {
    await using broker = await launch();
    writeFigures('endurance', name, {
      reconnects: await staysFlat(broker, 'unlimited.first', 'reconnects', 1000, signal),
      consumers: await staysFlat(broker, 'unlimited.second', 'consumers', 10_000, signal),
    });
  },
);
