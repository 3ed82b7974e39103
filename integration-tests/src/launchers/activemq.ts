import { accounts } from './accounts';
import { type Admin, httpAdmin } from './admin';
import { bringUp, type Endpoint, endpointAt, type Lifecycle, launchInSandbox } from './broker';
import { installJava, type JavaOptions } from './java';
import { localProcess } from './local-process';

export interface ActiveMqDescription extends Endpoint {
  readonly kind: 'activemq';
  /** The HTTP view of the queues that ActiveMqLauncher serves. */
  readonly adminPort: number;
  readonly scheduler: boolean;
}

export interface ActiveMq extends ActiveMqDescription {
  readonly admin: Admin;
}

export function viewActiveMq(description: ActiveMqDescription): ActiveMq {
  return { ...description, admin: httpAdmin('ActiveMQ', description) };
}

interface ActiveMqOptions extends JavaOptions {
  /** Off by default, as in the broker's own configuration. */
  readonly scheduler?: boolean;
}

/** Starts ActiveMQ Classic as a local process. It creates queues and topics on first use. */
export function launchActiveMq(options: ActiveMqOptions = {}): Promise<ActiveMq & Lifecycle> {
  return launchInSandbox('activemq', async (sandbox) => {
    const jvm = await installJava('activemq', options);
    const { scheduler = false } = options;
    const endpoint = endpointAt(await sandbox.port());
    const adminPort = await sandbox.port();
    const { username, password } = accounts.main;
    const main = ['ActiveMqLauncher', String(endpoint.port), String(adminPort), username, password];
    const args = [...jvm, '-Dsun.net.httpserver.nodelay=true', `-Dtest.scheduler=${scheduler}`, ...main];
    const runner = localProcess(sandbox, 'activemq', { program: 'java', args });
    const view = viewActiveMq({ kind: 'activemq', ...endpoint, adminPort, scheduler });
    return { ...view, ...(await bringUp('ActiveMQ Classic', endpoint, runner)) };
  });
}
