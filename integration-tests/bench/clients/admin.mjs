import { createAdmin } from '../../../dist/admin.js';
import { queue } from '../../../dist/index.js';
import { connect as connectClient } from './rhea-jms.mjs';

export async function connect(job) {
  const { connection, close } = await connectClient(job);
  const admin = await createAdmin(connection);
  return { replay: (from, to, _total, onProgress) => admin.replay(queue(from), { to: queue(to), onProgress }), close };
}
