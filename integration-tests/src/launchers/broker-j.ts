import { pathToFileURL } from 'node:url';
import { accounts } from './accounts';
import { type Admin, httpAdmin } from './admin';
import { assetPath } from './assets';
import { bringUp, type Endpoint, endpointAt, type Lifecycle, launchInSandbox } from './broker';
import { installJava } from './java';
import { localProcess } from './local-process';

export interface BrokerJDescription extends Endpoint {
  readonly kind: 'broker-j';
  /** Has the default logins, which without TLS leave out PLAIN. */
  readonly scramPort: number;
  /** The HTTP view of the queues that BrokerJLauncher serves. */
  readonly adminPort: number;
}

export interface BrokerJ extends BrokerJDescription {
  readonly admin: Admin;
}

export function viewBrokerJ(description: BrokerJDescription): BrokerJ {
  return { ...description, admin: httpAdmin('Broker-J', description) };
}

/** Starts Qpid Broker-J as a local process, with its messages in memory. It creates queues on first use. */
export function launchBrokerJ(): Promise<BrokerJ & Lifecycle> {
  return launchInSandbox('broker-j', async (sandbox) => {
    const jvm = await installJava('broker-j');
    const plain = endpointAt(await sandbox.port());
    // A topic is an exchange there, and nothing creates one on first use. A key of amq.topic needs no creating.
    const endpoint = { ...plain, url: `${plain.url}?jms.topicPrefix=amq.topic/` };
    const [scramPort, adminPort] = [await sandbox.port(), await sandbox.port()];
    const properties = {
      'test.port': endpoint.port,
      'test.scramPort': scramPort,
      'test.password': accounts.main.password,
      'test.virtualHost': pathToFileURL(assetPath('config/broker-j/virtual-host.json')),
      'qpid.work_dir': sandbox.directory('work'),
      // Otherwise the memory store refuses durable messages.
      'qpid.tests.mms.messagestore.persistence': true,
      'sun.net.httpserver.nodelay': true,
      'org.slf4j.simpleLogger.defaultLogLevel': 'warn',
    };
    const defines = Object.entries(properties).map(([name, value]) => `-D${name}=${value}`);
    const args = [...jvm, ...defines, 'BrokerJLauncher', assetPath('config/broker-j/broker.json'), String(adminPort)];
    const runner = localProcess(sandbox, 'broker-j', { program: 'java', args });
    const view = viewBrokerJ({ kind: 'broker-j', ...endpoint, scramPort, adminPort });
    return { ...view, ...(await bringUp('Broker-J', endpoint, runner)) };
  });
}
