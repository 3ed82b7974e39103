import type { Attributes, BatchObservableResult, Meter, Observable } from '@opentelemetry/api';
import { channels, type StatsDiagnostic } from '../connection/diagnostics';
import type { ConsumerStats, PoolStats } from '../connection/stats';
import { routeAttributes } from './attributes';
import type { BoundedNames } from './bounded-names';

const poolStates = ['running', 'paused', 'probing'] as const;

interface Series {
  readonly gauge: Observable;
  readonly attributes: Attributes;
  value: number;
}

/** Reads the stats of every open connection whenever the SDK collects. Gives the function that ends this. */
export function observeStats(meter: Meter, names: BoundedNames): () => void {
  const gauge = (name: string, unit: string, description: string) =>
    meter.createObservableUpDownCounter(name, { unit, description });
  const gauges = {
    pools: gauge('rhea_jms.pools', '{pool}', 'Open pools, by state.'),
    running: gauge('rhea_jms.listeners.running', '{listener}', 'Listeners that are running.'),
    backingOff: gauge(
      'rhea_jms.messages.backing_off',
      '{message}',
      'Failed messages that wait here for their next try.',
    ),
  };
  const allSeries = new Map<string, Series>();

  function add(name: keyof typeof gauges, attributes: Attributes, value: number): void {
    const key = JSON.stringify([name, attributes]);
    const series = allSeries.get(key) ?? { gauge: gauges[name], attributes, value: 0 };
    series.value += value;
    allSeries.set(key, series);
  }

  function collect(result: BatchObservableResult): void {
    const connections: StatsDiagnostic[] = [];
    channels.stats.publish(connections);
    for (const { broker, stats } of connections) {
      const readers: (ConsumerStats | PoolStats)[] = [...stats.consumers, ...stats.pools];
      for (const reader of readers) {
        const route = { broker, ...reader };
        const attributes = routeAttributes(route, names.readFrom(route));
        if ('state' in reader) {
          if (reader.name !== undefined) attributes['rhea_jms.pool.name'] = reader.name;
          for (const state of poolStates)
            add('pools', { ...attributes, 'rhea_jms.pool.state': state }, Number(state === reader.state));
        }
        add('running', attributes, reader.running);
        add('backingOff', attributes, reader.backingOff);
      }
    }
    // The SDK repeats the last value of a series that has ended, so that value must be 0.
    for (const [key, series] of allSeries) {
      result.observe(series.gauge, series.value, series.attributes);
      if (series.value === 0) allSeries.delete(key);
      series.value = 0;
    }
  }

  meter.addBatchObservableCallback(collect, Object.values(gauges));
  return () => meter.removeBatchObservableCallback(collect, Object.values(gauges));
}
