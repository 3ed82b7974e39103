import 'reflect-metadata';

/** Starts an application with one provider, whose one method has `decorator`. */
export async function startNest({ Injectable, Module }, { NestFactory }, imported, decorator, handle) {
  class Listener {
    handle(first, second) {
      return handle(first, second);
    }
  }
  class Application {}
  decorator(Listener.prototype, 'handle', Object.getOwnPropertyDescriptor(Listener.prototype, 'handle'));
  Injectable()(Listener);
  Module({ imports: [imported], providers: [Listener] })(Application);
  return NestFactory.createApplicationContext(Application, { logger: ['error'] });
}
