import { dirname, join } from 'node:path';
import { type ArtemisAdmin, artemisAdmin } from './artemis-admin';
import { bringUp, type Cluster, type Lifecycle, launchInSandbox, type NodeLifecycle, type Runner } from './broker';
import { makeCertificates } from './certificates';
import { chooseListeners, type Listeners, portsOf, writeConfiguration } from './configuration';
import { startContainer, usesContainers } from './container';
import { installJava, type JavaOptions } from './java';
import { localProcess } from './local-process';
import { requirePrograms } from './programs';
import type { Sandbox } from './sandbox';
import { waitUntil } from './wait-until';

const IMAGE = 'apache/artemis:2.57.0';
const CLUSTER_CONNECTION = 'pair';
const PRIMARY = '<primary><check-for-active-server>true</check-for-active-server></primary>';
const BACKUP = '<backup><allow-failback>true</allow-failback></backup>';

export interface ArtemisDescription extends Listeners {
  readonly kind: 'artemis';
}

export interface Artemis extends ArtemisDescription {
  /** AMQP over WebSocket, with the subprotocol `amqp`. The plain port serves it too. */
  readonly webSocketUrl: string;
  readonly admin: ArtemisAdmin;
}

export function viewArtemis(description: ArtemisDescription): Artemis {
  const webSocketUrl = `ws://${description.host}:${description.port}`;
  return { ...description, webSocketUrl, admin: artemisAdmin(description) };
}

async function inContainer(sandbox: Sandbox, listeners: Listeners): Promise<Runner> {
  const target = '/var/lib/artemis-instance/etc-override';
  const source = await writeConfiguration(sandbox, 'artemis', listeners, { mountedAt: target });
  return startContainer(sandbox, { image: IMAGE, ports: portsOf(listeners), configuration: { source, target } });
}

async function asProcess(sandbox: Sandbox, listeners: Listeners, options: JavaOptions, cluster?: string) {
  const etc = await writeConfiguration(sandbox, 'artemis', listeners, { cluster });
  const args = [
    ...(await installJava('artemis', options)),
    `-Dartemis.instance=${dirname(etc)}`,
    `-Djava.security.auth.login.config=${join(etc, 'login.config')}`,
    '-Dorg.slf4j.simpleLogger.log.org.apache.activemq.audit=off',
    'ArtemisLauncher',
    join(etc, 'broker.xml'),
  ];
  return localProcess(sandbox, `artemis-${listeners.port}`, { program: 'java', args });
}

async function startNode(listeners: Listeners, runner: Runner): Promise<Artemis & NodeLifecycle> {
  return { ...viewArtemis({ kind: 'artemis', ...listeners }), ...(await bringUp('Artemis', listeners, runner)) };
}

/** Starts one Artemis, in a container where Docker answers and otherwise as a local process. */
export function launchArtemis(options: JavaOptions = {}): Promise<Artemis & Lifecycle> {
  return launchInSandbox('artemis', async (sandbox) => {
    const contained = await usesContainers();
    if (!contained) requirePrograms('java', 'javac', 'mvn', 'openssl');
    const listeners = await chooseListeners(sandbox, await makeCertificates(sandbox.directory('tls')));
    const runner = contained ? inContainer(sandbox, listeners) : asProcess(sandbox, listeners, options);
    return startNode(listeners, await runner);
  });
}

function clusterSettings(self: Listeners, peer: Listeners): string {
  return `<connectors>
      <connector name="self">tcp://${self.host}:${self.port}</connector>
      <connector name="peer">tcp://${peer.host}:${peer.port}</connector>
    </connectors>
    <cluster-connections>
      <cluster-connection name="${CLUSTER_CONNECTION}">
        <connector-ref>self</connector-ref>
        <retry-interval>100</retry-interval>
        <message-load-balancing>ON_DEMAND</message-load-balancing>
        <max-hops>1</max-hops>
        <static-connectors><connector-ref>peer</connector-ref></static-connectors>
      </cluster-connection>
    </cluster-connections>`;
}

async function seesPeer({ admin }: Artemis): Promise<boolean> {
  const peers = await admin.manage(`clusterconnection.${CLUSTER_CONNECTION}`, 'getNodes');
  return Object.keys(peers ?? {}).length > 0;
}

/** Starts two local Artemis nodes that balance on demand and redistribute at once. Resolves when each sees the other. */
export function launchArtemisCluster(options: JavaOptions = {}): Promise<Cluster<Artemis & NodeLifecycle>> {
  return launchInSandbox('artemis-cluster', async (sandbox) => {
    const certificates = await makeCertificates(sandbox.directory('tls'));
    const a = await chooseListeners(sandbox, certificates);
    const b = await chooseListeners(sandbox, certificates);
    const runnerA = await asProcess(sandbox, a, options, clusterSettings(a, b));
    const runnerB = await asProcess(sandbox, b, options, clusterSettings(b, a));
    const nodes = await Promise.all([startNode(a, runnerA), startNode(b, runnerB)]);
    for (const node of nodes) await waitUntil('the Artemis cluster has formed', () => seesPeer(node));
    return { nodes };
  });
}

/**
 * Starts a local Artemis primary and a backup that replicates it. Resolves when the backup has caught up. The backup takes
 * no logins until the primary has gone, and gives way again when the primary is restarted.
 */
export function launchArtemisWithBackup(): Promise<
  AsyncDisposable & { primary: Artemis & NodeLifecycle; backup: Artemis }
> {
  return launchInSandbox('artemis-backup', async (sandbox) => {
    const certificates = await makeCertificates(sandbox.directory('tls'));
    const a = await chooseListeners(sandbox, certificates);
    const b = await chooseListeners(sandbox, certificates);
    const replicating = (self: Listeners, peer: Listeners, role: string) =>
      asProcess(
        sandbox,
        self,
        {},
        `${clusterSettings(self, peer)}<ha-policy><replication>${role}</replication></ha-policy>`,
      );
    const primaryRunner = await replicating(a, b, PRIMARY);
    const backupRunner = await replicating(b, a, BACKUP);
    const [primary] = await Promise.all([startNode(a, primaryRunner), backupRunner.start()]);
    await waitUntil('the Artemis backup has caught up', async () => {
      if (!(await backupRunner.isRunning())) throw new Error(`The backup exited:\n${await backupRunner.log()}`);
      return (await primary.admin.manage('broker', 'isReplicaSync')) === true && announcesBackup(primary);
    });
    return { primary, backup: viewArtemis({ kind: 'artemis', ...b }) };
  });
}

async function announcesBackup({ admin }: Artemis): Promise<boolean> {
  return String(await admin.manage('broker', 'listNetworkTopology')).includes('"backup"');
}
