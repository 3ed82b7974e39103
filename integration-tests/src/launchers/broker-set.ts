import { type ActiveMqDescription, launchActiveMq } from './activemq';
import { type ArtemisDescription, launchArtemis } from './artemis';
import type { Lifecycle } from './broker';
import type { BrokerJDescription } from './broker-j';
import { missingExtras } from './extras';
import { MissingProgramError } from './programs';
import { launchRabbitMq, type RabbitMqDescription } from './rabbitmq';

/** The brokers that the test suite shares. One that could not be had is absent. */
export interface BrokerDescriptions {
  readonly rabbitmq?: RabbitMqDescription;
  readonly artemis?: ArtemisDescription;
  readonly activemq?: ActiveMqDescription;
  /** Only in `npm run test:other-brokers`. */
  readonly brokerJ?: BrokerJDescription;
}

export interface BrokerSet {
  readonly descriptions: BrokerDescriptions;
  /** A sentence for each absent broker, cluster or peer, which says what to install. */
  readonly leftOut: readonly string[];
  stop(): Promise<void>;
}

const BROKERS = [
  { key: 'rabbitmq', name: 'RabbitMQ', launch: launchRabbitMq, otherwise: ', or start Docker' },
  { key: 'artemis', name: 'Artemis', launch: launchArtemis, otherwise: ', or start Docker' },
  { key: 'activemq', name: 'ActiveMQ Classic', launch: launchActiveMq, otherwise: '' },
] as const;

/** Starts all the brokers at once. One that lacks a program is left out, unless CI is true; any other failure rejects. */
export async function launchBrokerSet(): Promise<BrokerSet> {
  const launched: Record<string, Lifecycle> = {};
  const leftOut: string[] = [];
  const failures: string[] = [];
  const leaveOut = (name: string, remedy: string) => {
    if (process.env.CI === 'true') failures.push(`${name} is required with CI=true: ${remedy}.`);
    else leftOut.push(`${name} was left out and is not tested: ${remedy}.`);
  };
  for (const { name, remedy } of missingExtras()) leaveOut(name, remedy);
  await Promise.all(
    BROKERS.map(async ({ key, name, launch, otherwise }) => {
      try {
        launched[key] = await launch();
      } catch (error) {
        if (error instanceof MissingProgramError) leaveOut(name, error.message + otherwise);
        else failures.push(`${name} failed: ${error}`);
      }
    }),
  );
  const stop = async () => void (await Promise.all(Object.values(launched).map((broker) => broker.stop())));
  if (failures.length > 0) {
    await stop();
    throw new Error(failures.join('\n'));
  }
  return { descriptions: descriptionsOf(launched), leftOut, stop };
}

/** The plain data of running brokers, which can pass to another process. */
export function descriptionsOf(launched: Record<string, Lifecycle>): BrokerDescriptions {
  return JSON.parse(JSON.stringify(launched, (key, value) => (key === 'admin' ? undefined : value)));
}
