import type { Runner } from './broker';
import { LOOPBACK } from './ports';
import type { Sandbox } from './sandbox';

export interface ContainerPlan {
  readonly image: string;
  /** Published under the same numbers, so that they survive a restart. */
  readonly ports: readonly number[];
  readonly configuration?: { readonly source: string; readonly target: string };
  readonly env?: Record<string, string>;
}

/** Whether single brokers run in containers: as RHEA_JMS_LAUNCHER says, or else if a Docker engine answers. */
export async function usesContainers(): Promise<boolean> {
  const chosen = process.env.RHEA_JMS_LAUNCHER;
  if (chosen === 'docker' || chosen === 'local') return chosen === 'docker';
  if (chosen) throw new Error(`RHEA_JMS_LAUNCHER must be "docker" or "local", not "${chosen}"`);
  const { getContainerRuntimeClient } = await import('testcontainers');
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}

/** Starts a container. If this process dies, the testcontainers reaper removes it. */
export async function startContainer(sandbox: Sandbox, plan: ContainerPlan): Promise<Runner & { id: string }> {
  const { GenericContainer, getContainerRuntimeClient, Wait } = await import('testcontainers');

  class LoopbackContainer extends GenericContainer {
    protected override async beforeContainerCreated(): Promise<void> {
      this.hostConfig.PortBindings = Object.fromEntries(
        plan.ports.map((port) => [`${port}/tcp`, [{ HostIp: LOOPBACK, HostPort: String(port) }]]),
      );
    }
  }

  const started = await new LoopbackContainer(plan.image)
    .withExposedPorts(...plan.ports.map((port) => ({ container: port, host: port })))
    .withCopyDirectoriesToContainer(plan.configuration ? [{ ...plan.configuration, mode: 0o755 }] : [])
    .withEnvironment(plan.env ?? {})
    // The caller waits for a login, which says more than an open port.
    .withWaitStrategy(Wait.forAll([]))
    .start();
  sandbox.onClear(() => started.stop());

  const container = (await getContainerRuntimeClient()).container.getById(started.getId());
  const isRunning = async () => (await container.inspect()).State.Running;
  return {
    id: started.getId(),
    isRunning,
    async start() {
      if (!(await isRunning())) await container.start();
    },
    async kill(signal) {
      if (!(await isRunning())) return;
      await container.kill({ signal });
      await container.wait();
    },
    log: async () => String(await container.logs({ stdout: true, stderr: true, tail: 100 })),
  };
}
