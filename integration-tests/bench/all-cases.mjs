import { comparisonCases } from './compare.mjs';
import { outboxCases } from './outbox.mjs';
import { replicasCase } from './replicas.mjs';

/** A case has a `name`, and `measure(broker, postgres)`, which gives rows. One with no `broker` runs on either. */
export const cases = [...comparisonCases, ...outboxCases, replicasCase];
