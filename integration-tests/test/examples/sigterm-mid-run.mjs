// Loaded ahead of a worker, this sends it SIGTERM as its 20th listener call begins. A signal from the test could come
// too late: on a busy machine the worker may finish every order before the test's process next runs.
import { subscribe } from 'node:diagnostics_channel';

let calls = 0;
subscribe('rhea-jms:process:start', () => {
  if (++calls === 20) process.kill(process.pid, 'SIGTERM');
});
