// The program of a consumer process.
import { Application } from './application';

const application = new Application(JSON.parse(process.argv[2]));

process.on('disconnect', () => process.exit());
process.on('message', async (message) => {
  if (typeof message !== 'string') application.change(message);
  else {
    await application.obey(message);
    process.send(message);
  }
});
process.send('ready');
