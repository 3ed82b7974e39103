import { queue, RemoteError, topic } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import {
  bodiesIn,
  classics,
  eachBroker,
  fill,
  latch,
  memory,
  newTopic,
  next,
  open,
  rabbitmq,
  range,
  sorted,
  uniqueName,
} from '../../src/kit';
import { majors } from './majors';

const redelivery = { initialDelayMs: 1, maxDelayMs: 1 };
const ofType = (type) => (message) => message.type === type;
const firstIn = async (target, source) => next(await (await open(target)).createConsumer(source));

describe.each(majors)('Nest $version', (nest) => {
  const { jms, common, core, config, testing, microservices, cls, validator, moduleOf, create, start } = nest;
  const { JmsModule, JmsListener, JmsTemplate, JmsPools, JmsBody, JMS_CONNECTION, getJmsToken } = jms;
  const { Inject, Injectable, Scope, UseGuards } = common;
  const forRoot = (options) => JmsModule.forRoot({ url: memory.url, ...options });

  /** A class whose method `on` notes each body in `seen`. */
  function listenerOn(source, options?) {
    class Kitchen {
      static seen = [];
      @JmsListener(source, options)
      on({ body }) {
        Kitchen.seen.push(body);
      }
    }
    return Kitchen;
  }

  describe('configuration', () => {
    test('a destination and options come from ConfigService, which a test module overrides', async () => {
      const [real, other] = [memory.queue(), memory.queue()];
      const Kitchen = listenerOn({
        inject: [config.ConfigService, { token: 'absent', optional: true }],
        useFactory: async (settings, absent) => ({
          destination: queue(settings.get('QUEUE')),
          maxSession: absent ?? 8,
        }),
      });
      const settings = config.ConfigModule.forRoot({ ignoreEnvFile: true, load: [() => ({ QUEUE: real.name })] });
      const module = await testing.Test.createTestingModule({ imports: [settings, forRoot()], providers: [Kitchen] })
        .overrideProvider(config.ConfigService)
        .useValue(new config.ConfigService({ QUEUE: other.name }))
        .compile();
      onTestFinished(() => module.close());
      await module.init();
      await module.get(JmsTemplate).send(other, 'soup');
      await expect.poll(() => Kitchen.seen).toEqual(['soup']);
      expect(module.get(JmsPools).get(Kitchen, 'on').maxSession).toBe(8);
    });

    test("a factory gets its own module's provider", async () => {
      const queues = [memory.queue(), memory.queue()];
      const imports = queues.map((useValue) => {
        const Kitchen = listenerOn({ inject: ['queue'], useFactory: (destination) => ({ destination }) });
        return moduleOf({ providers: [Kitchen, { provide: 'queue', useValue }] });
      });
      const { pools } = await start({ imports });
      expect(new Set(pools.all().map((pool) => pool.stats().destination))).toEqual(new Set(queues));
    });

    test('each named connection has its own template, pools and health', async () => {
      const [legacy, orders] = [await startTestBroker(), memory.queue()];
      onTestFinished(() => legacy.close());
      const [Here, There] = [listenerOn(orders), listenerOn(orders, { connection: 'legacy' })];
      @Injectable()
      class Bridge {
        constructor(
          @jms.InjectJmsTemplate('legacy') readonly template,
          @jms.InjectJmsConnection('legacy') readonly connection,
          @jms.InjectJmsPools('legacy') readonly pools,
          @jms.InjectJmsHealthIndicator('legacy') readonly health,
        ) {}
      }
      const imports = [JmsModule.forRootAsync({ name: 'legacy', useFactory: () => ({ url: legacy.url }) })];
      const { app, template, pools } = await start({ imports, providers: [Here, There, Bridge] });
      const bridge = app.get(Bridge);
      await Promise.all([template.send(orders, 'here'), bridge.template.send(orders, 'there')]);
      await expect.poll(() => [Here.seen, There.seen]).toEqual([['here'], ['there']]);
      expect([pools.all(), bridge.pools.all()]).toEqual([[pools.get(Here, 'on')], [bridge.pools.get(There, 'on')]]);
      expect(app.get(getJmsToken(JmsTemplate, 'legacy'))).toBe(bridge.template);
      await legacy.close();
      await expect.poll(() => bridge.health.isReady().legacy.status).toBe('down');
      expect(app.get(jms.JmsHealthIndicator).isReady().jms.status).toBe('up');
      await app.close();
      expect(bridge.connection.state).toBe('closed');
    });

    test('JmsModule with no forRoot fails the start, unless another import has one', async () => {
      const orders = memory.queue();
      const Kitchen = listenerOn(orders);
      const root = moduleOf({ imports: [JmsModule], providers: [Kitchen] });
      await expect(core.NestFactory.create(root, { logger: false, abortOnError: false })).rejects.toThrow(
        'JmsModule.forRoot(',
      );
      const { template } = await start({ imports: [root] });
      await template.send(orders, 'soup');
      await expect.poll(() => Kitchen.seen).toEqual(['soup']);
    });

    test('with listeners: false it only sends', async () => {
      const orders = memory.queue();
      const { template, pools } = await start({ providers: [listenerOn(orders)] }, forRoot({ listeners: false }));
      await template.send(orders, 'soup');
      expect([pools.all(), await memory.admin.consumerCount(orders.name)]).toEqual([[], 0]);
    });

    test.each([
      [/Kitchen.on: There is no connection "old"/, () => listenerOn(memory.queue(), { connection: 'old' })],
      [/Kitchen.on: .*"when"/, () => listenerOn(memory.queue(), { when: 'paid' })],
      [/Kitchen.on: .*"destination"/, () => listenerOn({ useFactory: () => memory.queue() })],
      [/Kitchen.on: .*missing/, () => listenerOn({ inject: ['missing'], useFactory: () => ({}) })],
    ])('the start fails with %s', async (reason, provider) => {
      await expect(start({ providers: [provider()] })).rejects.toThrow(reason);
    });

    test.each([
      ['"listeners"', () => forRoot({ listeners: 'no' })],
      ['"skipGlobal"', () => forRoot({ skipGlobal: ['filters'] })],
      ['"name"', () => JmsModule.forRootAsync({ useFactory: () => ({ url: memory.url, name: 'late' }) })],
    ])('a wrong %s is refused', async (name, module) => {
      await expect(create({}, module())).rejects.toThrow(name);
    });
  });

  describe('methods on one destination', () => {
    test.each(classics)('get their own messages on $name, and one that none wants is dead-lettered', async (target) => {
      const [name, prefix, deadLetter] = [uniqueName(), uniqueName(), target.queue()];
      const boundBy = (key) =>
        queue(name, { declare: { bindings: [{ exchange: 'amq.topic', key: `${prefix}.${key}` }] } });
      const Paid = listenerOn(boundBy('paid'), { when: ofType('paid'), deadLetter, maxSession: 2 });
      const Shipped = listenerOn(boundBy('shipped'), { when: async (message) => message.type === 'shipped' });
      const { template, pools, errors } = await start({ providers: [Paid, Shipped] }, forRoot({ url: target.url }));
      for (const n of range(10)) {
        const type = n % 2 ? 'paid' : 'shipped';
        await template.send(topic(`${prefix}.${type}`), n, { type });
      }
      await template.send(queue(name), 'stray', { type: 'lost' });
      await expect
        .poll(() => [sorted(Paid.seen), sorted(Shipped.seen)])
        .toEqual([
          [1, 3, 5, 7, 9],
          [0, 2, 4, 6, 8],
        ]);
      expect(pools.all()).toEqual([pools.get(Shipped, 'on')]);
      expect(pools.all()[0].maxSession).toBe(2);
      const reason = expect.stringContaining('No listener wants this message of the type "lost"');
      expect((await firstIn(target, deadLetter)).deadLetter).toMatchObject({ attempts: 1, error: reason });
      expect(errors).toEqual([reason]);
    });

    test('take turns at a batch, in its order', async () => {
      const [rows, calls] = [memory.queue(), []];
      await fill(memory, rows, 4);
      const batch = { size: 4, waitMs: 60_000 };
      class Loader {
        @JmsListener(rows, { batch, when: ({ body }) => body.n === 2 })
        special(@JmsBody() bodies) {
          calls.push(['special', ...bodies.map(({ n }) => n)]);
        }
        @JmsListener(rows, { batch, when: () => true })
        rest(@JmsBody() bodies) {
          calls.push(bodies.map(({ n }) => n));
        }
      }
      await start({ providers: [Loader] });
      await expect.poll(() => calls).toEqual([[0, 1], ['special', 2], [3]]);
    });

    test.each([
      ['no "when"', {}],
      ['a "when" that looks at no message', { when: () => true }],
    ])('leave a method with %s only the rest, though it comes first', async (_title, options) => {
      const events = memory.queue();
      const [Rest, Paid] = [listenerOn(events, options), listenerOn(events, { when: ofType('paid') })];
      const { template } = await start({ providers: [Rest, Paid] });
      for (const type of ['paid', 'lost']) await template.send(events, type, { type });
      await expect.poll(() => [Paid.seen, Rest.seen]).toEqual([['paid'], ['lost']]);
    });

    const when = () => true;
    const subscription = { name: 'billing' };
    test.each([
      ['only one can do without "when"', queue('a'), {}, queue('a'), {}],
      ['only one can do without "when"', topic('a'), { subscription }, topic('a'), { subscription }],
      ['disagree about "selector"', queue('a'), { when }, queue('a'), { selector: 'n = 1' }],
      ['disagree about "maxSession"', queue('a'), { when, maxSession: 1 }, queue('a'), { when, maxSession: 2 }],
      ['disagree about "batch"', queue('a'), { when, batch: {} }, queue('a'), { when }],
      ['disagree about "schema"', queue('a', { schema: z.string() }), { when }, queue('a'), { when }],
    ])('fail the start: %s', async (reason, one, options, other, others) => {
      await expect(start({ providers: [listenerOn(one, options), listenerOn(other, others)] })).rejects.toThrow(reason);
    });

    test('have a pool each where the broker gives each its own messages', async () => {
      const [news, orders] = [newTopic(), memory.queue()];
      const providers = [
        listenerOn(news),
        listenerOn(news),
        ...[1, 2].map((n) => listenerOn(orders, { selector: `n = ${n}` })),
      ];
      const { template } = await start({ providers });
      await Promise.all([
        template.send(news, 0),
        ...[1, 2].map((n) => template.send(orders, n, { properties: { n } })),
      ]);
      await expect.poll(() => providers.map(({ seen }) => seen)).toEqual([[0], [0], [1], [2]]);
    });
  });

  describe('a listener', () => {
    const request = { scope: Scope.REQUEST };
    test.each([
      ['a value', (type) => ({ providers: [{ provide: 'it', useValue: new type() }] })],
      ['a factory', (type) => ({ providers: [{ provide: 'it', useFactory: async () => new type() }] })],
      [
        'a request-scoped factory',
        (type) => ({ providers: [{ provide: type, useFactory: () => new type(), ...request }] }),
      ],
      ['a request-scoped class', (type) => ({ providers: [{ provide: 'it', useClass: type, ...request }] })],
      ['a transient class', (type) => ({ providers: [{ provide: 'it', useClass: type, scope: Scope.TRANSIENT }] })],
      ['a subclass', (type) => ({ providers: [class extends type {}] })],
      ['a module', (type) => ({ imports: [{ module: type }] })],
      ['two modules', (type) => ({ providers: [type], imports: [moduleOf({ providers: [type] })] })],
      [
        'a guard',
        (type) => {
          type.prototype.canActivate = () => true;
          @UseGuards(type)
          class Guarded {}
          return { providers: [Guarded] };
        },
      ],
    ])('runs in %s', async (_, metadataOf) => {
      const orders = memory.queue();
      const Kitchen = listenerOn(orders);
      const { template, pools } = await start(metadataOf(Kitchen));
      await template.send(orders, 'soup');
      await expect.poll(() => Kitchen.seen).toEqual(['soup']);
      expect(pools.all()).toHaveLength(1);
    });

    test('fails the start where Nest would hide it, or leave out its guard', async () => {
      const Kitchen = listenerOn(memory.queue());
      const hidden = { provide: 'it', useFactory: () => new Kitchen(), ...request };
      await expect(start({ providers: [hidden] })).rejects.toThrow('provide: Kitchen');
      class Doorman {
        canActivate = () => false;
      }
      UseGuards(Doorman)(Kitchen);
      await expect(start({ providers: [{ provide: 'it', useValue: new Kitchen() }] })).rejects.toThrow(
        'not make Doorman',
      );
      class Confused {
        @JmsListener(memory.queue())
        on(@common.Query() _query) {}
      }
      await expect(start({ providers: [Confused] })).rejects.toThrow(/Confused.on: .*@JmsBody/);
    });

    test('runs in a lazily loaded module, once, or fails its load', async () => {
      const [early, late] = [memory.queue(), memory.queue()];
      const [Early, Late] = [listenerOn(early), listenerOn(late)];
      const { app, template, pools } = await create({});
      const load = (module) => app.get(core.LazyModuleLoader).load(() => module);
      await load(moduleOf({ providers: [Early] }));
      await app.init();
      const lazy = moduleOf({ imports: [moduleOf({ providers: [Late] })] });
      await load(lazy);
      await load(lazy);
      await Promise.all([template.send(early, 1), template.send(late, 2)]);
      await expect.poll(() => [Early.seen, Late.seen, pools.all().length]).toEqual([[1], [2], 2]);
      await expect(load(moduleOf({ providers: [listenerOn(late)] }))).rejects.toThrow('already has the pool');
      await expect(load(moduleOf({ imports: [forRoot({ name: 'lazy' })] }))).rejects.toThrow('loaded lazily');
    });

    test.each([{}, { deferInitialization: true }])('opens once in a microservice, with %j', async (options) => {
      const orders = memory.queue();
      class Silent extends microservices.Server {
        listen = (done) => done();
        close() {}
      }
      const root = moduleOf({ imports: [forRoot()], providers: [listenerOn(orders)] });
      const app = options.deferInitialization
        ? await core.NestFactory.create(root, { logger: false })
        : await core.NestFactory.createMicroservice(root, { strategy: new Silent(), logger: false });
      onTestFinished(() => app.close());
      const service = options.deferInitialization ? app.connectMicroservice({ strategy: new Silent() }, options) : app;
      await app.init();
      await service.listen();
      expect(await memory.admin.consumerCount(orders.name)).toBe(1);
    });

    test.each(['providers', 'controllers'])('has no connection left if one of the %s cannot be made', async (kind) => {
      const connections = [];
      @common.Controller()
      class Broken {
        constructor(@Inject(JMS_CONNECTION) given) {
          connections.push(given);
          throw new Error('No oven.');
        }
      }
      await expect(create({ [kind]: [Broken] })).rejects.toThrow('No oven.');
      await expect.poll(() => connections[0].state).toBe('closed');
    });
  });

  describe('enhancers', () => {
    class Order {
      @validator.IsInt() quantity: number;
    }
    const parsing = { transform: (body) => z.object({ quantity: z.number() }).parse(body) };
    test.each([
      ['ValidationPipe', new common.ValidationPipe()],
      ['its exceptionFactory', new common.ValidationPipe({ exceptionFactory: (errors) => errors })],
      ['a schema', parsing],
    ])(
      'a refusal by %s is not retried, and the dead letter, the log and the caller name the field',
      async (_, pipe) => {
        const [orders, deadLetter] = [memory.queue(), memory.queue()];
        class Kitchen {
          @JmsListener(orders, { deadLetter })
          cook(@JmsBody(pipe) _order: Order) {}
        }
        const { template, errors } = await start({ providers: [Kitchen] });
        const naming = expect.stringContaining('quantity');
        await expect(template.request(orders, { quantity: 'many' })).rejects.toMatchObject({
          code: 'REMOTE',
          message: naming,
        });
        expect((await firstIn(memory, deadLetter)).deadLetter).toMatchObject({ attempts: 1, error: naming });
        expect(errors).toEqual([naming]);
      },
    );

    const batch = { size: 3, waitMs: 60_000 };
    const validation = { provide: core.APP_PIPE, useValue: new common.ValidationPipe({ transform: true }) };

    test.each([
      ['each', () => JmsBody({ each: Order })],
      ['a ParseArrayPipe', () => JmsBody(new common.ParseArrayPipe({ items: Order }))],
    ])('the bodies of a batch are validated by %s, and only the bad one is dead-lettered', async (_title, Bodies) => {
      const [orders, deadLetter, seen] = [memory.queue(), memory.queue(), []];
      class Loader {
        @JmsListener(orders, { batch, deadLetter, maxSession: 1 })
        load(@Bodies() items: Order[]) {
          seen.push(...items.map((item) => item instanceof Order && item.quantity));
        }
      }
      const { template } = await start({ providers: [Loader, validation] });
      for (const quantity of [1, 'many', 3]) await template.send(orders, { quantity });
      await expect.poll(() => seen).toEqual([1, 3]);
      expect((await firstIn(memory, deadLetter)).deadLetter.error).toContain('quantity');
    });

    test('a batch that a ValidationPipe would pass unchecked fails the start, as does "each" with no batch', async () => {
      function loader(options, ...pipes) {
        class Loader {
          @JmsListener(memory.queue(), options)
          load(@JmsBody(...pipes) _items: Order[]) {}
        }
        return Loader;
      }
      const scoped = { provide: core.APP_PIPE, useClass: common.ValidationPipe, scope: Scope.REQUEST };
      for (const providers of [
        [loader({ batch }), validation],
        [loader({ batch }), scoped],
        [loader({ batch }, common.ValidationPipe)],
      ])
        await expect(start({ providers })).rejects.toThrow(/Loader.load: .*each: /);
      await start({ providers: [loader({ batch }), validation] }, forRoot({ skipGlobal: ['pipes'] }));
      await expect(start({ providers: [loader({}, { each: Order })] })).rejects.toThrow('"batch"');
      expect(() => JmsBody({ each: 'Order' })).toThrow('"each"');
    });

    test('a pipe whose database is down is tried again', async () => {
      const orders = memory.queue();
      let calls = 0;
      const lookUp = { transform: (body) => (++calls < 3 ? Promise.reject(new Error('ECONNREFUSED')) : body) };
      class Kitchen {
        @JmsListener(orders, { redelivery })
        cook(@JmsBody(lookUp) order) {
          return order;
        }
      }
      const { template } = await start({ providers: [Kitchen] });
      expect((await template.request(orders, 'soup')).body).toBe('soup');
    });

    test('a request-scoped global guard has its dependencies, for a provider that stays a singleton', async () => {
      const [orders, instances] = [memory.queue(), new Set()];
      await fill(memory, orders, 3);
      @Injectable({ scope: Scope.REQUEST })
      class Guard {
        constructor(
          @Inject('banned') readonly banned,
          @Inject(core.REQUEST) readonly message,
        ) {}
        canActivate() {
          return this.message.body.n !== this.banned;
        }
      }
      class Kitchen {
        @JmsListener(orders, { redelivery: { maxAttempts: 1 } })
        cook() {
          instances.add(this);
        }
      }
      const providers = [Kitchen, { provide: 'banned', useValue: 1 }, { provide: core.APP_GUARD, useClass: Guard }];
      const { app, stats } = await start({ providers });
      await expect.poll(stats).toMatchObject({ acknowledged: 2, rejected: 1 });
      expect([...instances].map((each) => each === app.get(Kitchen))).toEqual([true]);
    });

    test.each([Scope.DEFAULT, Scope.REQUEST])(
      'a global one for HTTP says how to leave it out, in scope %d',
      async (scope) => {
        @Injectable({ scope })
        class AccessLog {
          intercept(context, handler) {
            context.switchToHttp().getResponse().setHeader('x-served', 'yes');
            return handler.handle();
          }
        }
        async function answerWith(options) {
          const orders = memory.queue();
          class Kitchen {
            @JmsListener(orders, { redelivery: { maxAttempts: 1 } })
            cook() {
              throw new Error('The oven is cold.');
            }
          }
          const providers = [Kitchen, { provide: core.APP_INTERCEPTOR, useClass: AccessLog }];
          const { template } = await start({ providers }, forRoot(options));
          return (await template.request(orders, 'soup').catch((error) => error)).message;
        }
        expect(await answerWith({ skipGlobal: ['guards'] })).toMatch(/"skipGlobal".*setHeader/);
        for (const skipped of [AccessLog, 'interceptors'])
          expect(await answerWith({ skipGlobal: [skipped] })).toMatch(/up: The oven is cold.$/);
      },
    );

    test.each(['interceptor', 'guard'])("nestjs-cls's %s gives each message a store of its own", async (kind) => {
      const [orders, seen, together] = [memory.queue(), [], latch()];
      await fill(memory, orders, 3);
      const setup = (store, context) => store.set('n', context.switchToRpc().getData().body.n);
      @Injectable()
      class Kitchen {
        constructor(@Inject(cls.ClsService) readonly store) {}
        @JmsListener(orders)
        async cook({ body }) {
          await together.opened;
          seen.push(`${body.n} ${this.store.get('n')}`);
        }
      }
      const strict = cls.ClsModule.forFeatureAsync({ provide: 'user', useFactory: () => ({}), strict: true });
      const imports = [cls.ClsModule.forRoot({ [kind]: { mount: true, setup } }), strict];
      const { stats } = await start({ imports, providers: [Kitchen] });
      await expect.poll(stats).toMatchObject({ running: 3 });
      together.open();
      await expect.poll(() => seen.sort()).toEqual(['0 0', '1 1', '2 2']);
    });
  });

  describe('a responder', () => {
    test.each([
      [new Error('The oven is cold.'), 3],
      [new common.ServiceUnavailableException('The oven is cold.'), 3],
      [new common.NotFoundException('No such dish.'), 1],
      [new microservices.RpcException('No such dish.'), 1],
    ])('that throws %s gives a RemoteError after %d attempts', async (error, attempts) => {
      const orders = memory.queue();
      let calls = 0;
      class Kitchen {
        @JmsListener(orders, { redelivery: { ...redelivery, maxAttempts: 3 } })
        cook() {
          calls++;
          throw error;
        }
      }
      const { template } = await start({ providers: [Kitchen] });
      const refusal = await template.request(orders, 'soup').catch((thrown) => thrown);
      expect(refusal).toBeInstanceOf(RemoteError);
      expect([refusal.message, calls]).toEqual([expect.stringContaining(error.message), attempts]);
    });

    test.each(eachBroker)('that returns null or nothing gives an empty reply on $name', async (target) => {
      const [orders, audit] = [target.queue(), target.queue()];
      class Kitchen {
        @JmsListener(orders)
        cook({ body }, { session }) {
          if (body === 'a send') return session.send(audit, 'noted');
          return body === 'null' ? null : undefined;
        }
      }
      const { template } = await start({ providers: [Kitchen] }, forRoot({ url: target.url }));
      for (const body of ['null', 'nothing', 'a send'])
        expect((await template.request(orders, body, { timeoutMs: 10_000 })).body).toBeNull();
    });

    test('that returns nothing gives no empty reply if it has answered, handed on or declined the request', async () => {
      const [front, back] = [memory.queue(), memory.queue()];
      const [mayAnswer, stored] = [latch(), []];
      class Desk {
        @JmsListener(front, { redelivery })
        async take(message, { session }) {
          const { body, replyTo, correlationId, messageId, redelivered } = message;
          if (body === 'forward') await session.send(back, message, { keepHeaders: true });
          else if (body === 'send on')
            await session.send(back, body, { replyTo, correlationId: correlationId ?? messageId });
          else if (body === 'store') stored.push(await nest.prepareSend(back, message, { keepHeaders: true }));
          else if (body === 'by hand') await session.send(replyTo, body);
          else if (body === 'retry' && !redelivered) await message.retry();
          else await session.reply(message, body);
        }
        @JmsListener(back)
        answer({ body }) {
          return mayAnswer.opened.then(() => body);
        }
      }
      const { template, pools } = await start({ providers: [Desk] });
      const replyTo = memory.queue();
      const bodies = ['by hand', 'forward', 'reply', 'retry', 'send on', 'store'];
      for (const body of bodies) await template.send(front, body, { replyTo });
      await expect.poll(() => pools.get(Desk, 'take').stats().acknowledged).toBe(6);
      await (await open(memory)).sendPrepared(stored[0].bytes);
      mayAnswer.open();
      await expect.poll(() => pools.get(Desk, 'answer').stats().acknowledged).toBe(3);
      expect((await bodiesIn(memory, replyTo)).sort()).toEqual(bodies);
    });

    test('that returns nothing gives no reply on a topic, for a dead letter, or with reply: false', async () => {
      const [news, failing, deadLetter, later, replyTo] = [newTopic(), ...range(4).map(() => memory.queue())];
      const providers = [listenerOn(news), listenerOn(deadLetter), listenerOn(later, { reply: false })];
      const refusing = listenerOn(failing, { deadLetter, when: () => false });
      const { template, pools } = await start({ providers: [...providers, refusing] });
      for (const to of [news, failing, later]) await template.send(to, 'soup', { replyTo });
      await expect.poll(() => providers.map((each) => pools.get(each, 'on').stats().acknowledged)).toEqual([1, 1, 1]);
      expect(await bodiesIn(memory, replyTo)).toEqual([]);
    });

    test.runIf(rabbitmq)('that returns nothing does not run again if its empty reply is refused', async () => {
      const orders = queue(uniqueName(), { declare: { type: 'classic' } });
      const Kitchen = listenerOn(orders);
      const { template, stats, warnings } = await start({ providers: [Kitchen] }, forRoot({ url: rabbitmq.url }));
      await template.send(orders, 'soup', { replyTo: queue(uniqueName()) });
      await expect.poll(stats).toMatchObject({ acknowledged: 1 });
      expect([Kitchen.seen, warnings]).toEqual([['soup'], [expect.stringContaining('empty reply of Kitchen.on')]]);
    });

    test("may return another's reply, or data that looks like a send's result", async () => {
      const [front, back, audit] = [memory.queue(), memory.queue(), memory.queue()];
      const parcel = { messageId: 'm-1', destination: 'Oslo', deliveryTime: 3 };
      @Injectable()
      class Post {
        constructor(@Inject(JmsTemplate) readonly template) {}
        @JmsListener(front)
        relay({ body }) {
          return this.template.request(back, body);
        }
        @JmsListener(back)
        track() {
          return parcel;
        }
        @JmsListener(audit)
        note() {
          return this.template.send(memory.queue(), 'noted');
        }
      }
      const { template, pools } = await start({ providers: [Post] });
      expect((await template.request(front, 'where?')).body).toEqual(parcel);
      const replyTo = memory.queue();
      await template.send(audit, 'note', { replyTo });
      await expect.poll(() => pools.get(Post, 'note').stats().acknowledged).toBe(1);
      expect(await bodiesIn(memory, replyTo)).toEqual([null]);
    });
  });
});
