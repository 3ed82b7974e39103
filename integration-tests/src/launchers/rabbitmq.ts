import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { bringUp, type Cluster, type Lifecycle, launchInSandbox, type NodeLifecycle, type Runner } from './broker';
import { cached, INSTALL_TIMEOUT_MS } from './cache';
import { makeCertificates } from './certificates';
import { chooseListeners, type Listeners, portsOf, writeConfiguration } from './configuration';
import { startContainer, usesContainers } from './container';
import { localProcess } from './local-process';
import { LOOPBACK } from './ports';
import { type Command, requirePrograms, run } from './programs';
import { type RabbitMqAdmin, rabbitMqAdmin } from './rabbitmq-admin';
import type { Sandbox } from './sandbox';
import { waitUntil } from './wait-until';

const VERSION = process.env.RHEA_JMS_RABBITMQ_VERSION || '4.2.5';
const NO_BUSY_WAIT = '+sbwt none +sbwtdcpu none +sbwtdio none';

export interface RabbitMqDescription extends Listeners {
  readonly kind: 'rabbitmq';
  readonly nodeName: string;
  /** Runs rabbitmqctl against this node. */
  readonly ctl: Command;
}

export interface RabbitMq extends RabbitMqDescription {
  readonly admin: RabbitMqAdmin;
}

type RabbitMqNode = RabbitMq & NodeLifecycle;

export interface RabbitMqCluster extends Cluster<RabbitMqNode> {
  /** The node that leads a quorum queue, according to the first node that is up. */
  leaderOf(queue: string): Promise<RabbitMqNode>;
}

export function viewRabbitMq(description: RabbitMqDescription): RabbitMq {
  return { ...description, admin: rabbitMqAdmin(description) };
}

const nodeNameOf = ({ port }: Listeners) => `rabbit${port}@localhost`;

function nodeEnvironment(listeners: Listeners, etc: string): Record<string, string> {
  return {
    RABBITMQ_NODENAME: nodeNameOf(listeners),
    RABBITMQ_CONFIG_FILE: join(etc, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(etc, 'enabled_plugins'),
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: NO_BUSY_WAIT,
  };
}

async function startNode(listeners: Listeners, runner: Runner, ctl: Command): Promise<RabbitMqNode> {
  const view = viewRabbitMq({ kind: 'rabbitmq', ...listeners, nodeName: nodeNameOf(listeners), ctl });
  return { ...view, ...(await bringUp('RabbitMQ', listeners, runner)) };
}

async function inContainer(sandbox: Sandbox, listeners: Listeners, version: string): Promise<RabbitMqNode> {
  const target = '/etc/rhea-jms';
  const source = await writeConfiguration(sandbox, 'rabbitmq', listeners, { mountedAt: target });
  const container = await startContainer(sandbox, {
    image: `rabbitmq:${version}`,
    ports: portsOf(listeners),
    configuration: { source, target },
    env: nodeEnvironment(listeners, target),
  });
  return startNode(listeners, container, { program: 'docker', args: ['exec', container.id, 'rabbitmqctl'] });
}

interface Erlang {
  readonly scripts: string;
  readonly env: Record<string, string>;
}

/** Installs RabbitMQ and starts a private epmd. Left to itself Erlang starts a public one, which outlives the broker. */
async function prepareErlang(sandbox: Sandbox, version = VERSION): Promise<Erlang> {
  const installed = await cached(`rabbitmq-${version}`, 'micromamba', (directory) => {
    requirePrograms('micromamba');
    const from = ['--override-channels', '-c', 'conda-forge', `rabbitmq-server=${version}`];
    const args = ['create', '-y', '-q', '-p', join(directory, 'env'), ...from];
    return run({ program: 'micromamba', args }, INSTALL_TIMEOUT_MS);
  });
  const bin = join(installed, 'env', 'bin');
  const home = sandbox.directory('home');
  await writeFile(join(home, '.erlang.cookie'), randomUUID().replaceAll('-', ''), { mode: 0o400 });
  const env = {
    PATH: bin + delimiter + process.env.PATH,
    HOME: home,
    ERL_EPMD_ADDRESS: LOOPBACK,
    ERL_EPMD_PORT: String(await sandbox.port()),
    ERL_AFLAGS: `${NO_BUSY_WAIT} -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}`,
  };
  await localProcess(sandbox, 'epmd', { program: join(bin, 'epmd'), args: [], env }).start();
  return { scripts: join(installed, 'env', 'lib', 'rabbitmq', 'sbin'), env };
}

async function asProcess(sandbox: Sandbox, erlang: Erlang, listeners: Listeners, cluster?: string) {
  const etc = await writeConfiguration(sandbox, 'rabbitmq', listeners, { cluster });
  const env = {
    ...erlang.env,
    ...nodeEnvironment(listeners, etc),
    RABBITMQ_DIST_PORT: String(await sandbox.port()),
    RABBITMQ_MNESIA_BASE: join(dirname(etc), 'data'),
    RABBITMQ_LOG_BASE: join(dirname(etc), 'log'),
    // Makes the start script become the broker, so that signals reach the broker itself.
    RUNNING_UNDER_SYSTEMD: 'true',
  };
  const server = { program: join(erlang.scripts, 'rabbitmq-server'), args: [], env };
  const ctl = { program: join(erlang.scripts, 'rabbitmqctl'), args: [], env };
  return startNode(listeners, localProcess(sandbox, `rabbitmq-${listeners.port}`, server), ctl);
}

/** Starts one RabbitMQ, in a container where Docker answers and otherwise as a local process. */
export function launchRabbitMq({ version = VERSION } = {}): Promise<RabbitMq & Lifecycle> {
  return launchInSandbox('rabbitmq', async (sandbox) => {
    const contained = await usesContainers();
    if (!contained) requirePrograms('micromamba', 'openssl');
    const listeners = await chooseListeners(sandbox, await makeCertificates(sandbox.directory('tls')));
    if (contained) return inContainer(sandbox, listeners, version);
    return asProcess(sandbox, await prepareErlang(sandbox, version), listeners);
  });
}

function clusterSettings(members: Listeners[]): string {
  const nodes = members.map(
    (member, index) => `cluster_formation.classic_config.nodes.${index + 1} = ${nodeNameOf(member)}`,
  );
  return ['cluster_formation.peer_discovery_backend = classic_config', ...nodes].join('\n');
}

async function leaderAmong(nodes: RabbitMqNode[], queue: string): Promise<RabbitMqNode> {
  const failures: unknown[] = [];
  for (const { admin } of nodes) {
    const name = await admin.leaderName(queue).catch((error) => void failures.push(error));
    const leader = nodes.find(({ nodeName }) => nodeName === name);
    if (leader) return leader;
  }
  throw new AggregateError(failures, `No node knows a leader of "${queue}"`);
}

/** Starts three local RabbitMQ nodes. Resolves when they have formed one cluster. */
export function launchRabbitMqCluster(): Promise<RabbitMqCluster> {
  return launchInSandbox('rabbitmq-cluster', async (sandbox) => {
    const certificates = await makeCertificates(sandbox.directory('tls'));
    const erlang = await prepareErlang(sandbox);
    const members = await Promise.all([1, 2, 3].map(() => chooseListeners(sandbox, certificates)));
    const nodes = await Promise.all(
      members.map((member) => asProcess(sandbox, erlang, member, clusterSettings(members))),
    );
    await waitUntil('the RabbitMQ cluster has formed', async () => {
      const running = await nodes[0]?.admin.rabbitmqctl('eval', 'rabbit_nodes:list_serving().');
      return nodes.every(({ nodeName }) => running?.includes(nodeName));
    });
    return { nodes, leaderOf: (queue: string) => leaderAmong(nodes, queue) };
  });
}
