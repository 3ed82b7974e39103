import type { Connection, Link, Session } from '../rhea-shapes';
import { claim, eventsOf, precede, tapOf } from './members';

export function end(link: Link): void {
  eventsOf(link)?.lost();
  eventsOf(link)?.ended();
}

/** Artemis fails a close, and may not answer an end, right behind an attach. The application cannot know of ours. */
function closeAfterOwnAttaches(parent: Session | Connection): void {
  const { state } = parent;
  if (!claim(state)) return;
  const [needClose, hasSettled] = [state.need_close.bind(state), state.has_settled.bind(state)];
  const waits = () => !state.local_open && state.remote_open && parent.find_link((it) => tapOf(it)?.ownAttach.pending);
  state.need_close = () => !waits() && needClose();
  state.has_settled = () => hasSettled() || Boolean(waits());
}

// rhea tells a link nothing when its session or connection closes.
export function watchParents(session: Session, connection: Connection): void {
  [session, connection].forEach(closeAfterOwnAttaches);
  if (claim(connection)) precede(connection, 'on_close', () => connection.each_link(end));
  if (!claim(session)) return;
  precede(session, 'on_end', () => session.each_link(end));
  precede(session, 'remove', () => session.each_link(end));
}
