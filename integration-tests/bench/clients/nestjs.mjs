import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { queue } from '../../../dist/index.js';
import { JmsListener, JmsModule } from '../../../dist/nestjs.js';
import { LANES } from '../message.mjs';
import { startNest } from './nest-application.mjs';

// The application must use the copy of Nest that dist/ imports.
const { resolve } = createRequire(new URL('../../../dist/', import.meta.url));
const common = await import(pathToFileURL(resolve('@nestjs/common')));
const core = await import(pathToFileURL(resolve('@nestjs/core')));

export async function connect({ broker }) {
  let starting;
  return {
    consume(name, listener) {
      const decorator = JmsListener(queue(name), { maxSession: LANES });
      starting = startNest(common, core, JmsModule.forRoot({ url: broker.url }), decorator, ({ body, properties }) =>
        listener(body, properties.n),
      );
      return starting;
    },
    close: async () => (await starting).close(),
  };
}
