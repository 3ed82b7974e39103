import type { MessageContent } from '../../message/content';
import { FIRST_LEVEL_MARK, levelMark, SKIP, TICK_MS } from './delay-format';

/** Clocks differ by a little. */
const TOLERANCE_MS = 2 * TICK_MS;

/** By how much a message has left the ladder ahead of its time, as under a policy with `message-ttl`; otherwise 0. */
export function earlyByMs(content: MessageContent): number {
  if (content.deliveryTime === undefined) return 0;
  const leftMs = content.deliveryTime - Math.max(Date.now(), lastDeathOf(content));
  // More than the whole delay can only be left by a sender's fast clock.
  return leftMs > TOLERANCE_MS && leftMs <= ladderDelayOf(content) ? leftMs : 0;
}

/** By the broker's clock, which makes up for a slow one here. */
function lastDeathOf(content: MessageContent): number {
  const deaths = content.annotation('x-opt-deaths');
  const [last] = Array.isArray(deaths) ? deaths : [];
  const time = last instanceof Map ? last.get('last-time') : undefined;
  return time instanceof Date ? time.getTime() : 0;
}

function ladderDelayOf(content: MessageContent): number {
  const first = content.annotation(FIRST_LEVEL_MARK);
  const top = typeof first === 'string' ? /\.(\d\d)(\.high)?$/.exec(first)?.[1] : undefined;
  if (top === undefined) return 0;
  let ticks = 2 ** Number(top);
  for (let level = 0; level < Number(top); level++)
    if (content.annotation(levelMark(level)) !== SKIP) ticks += 2 ** level;
  return ticks * TICK_MS;
}
