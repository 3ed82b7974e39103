import { randomUUID } from 'node:crypto';
import { topic } from 'rhea-jms';

export function uniqueName(prefix = 'test'): string {
  return `${prefix}.${randomUUID()}`;
}

export const newTopic = (prefix?: string) => topic(uniqueName(prefix));
