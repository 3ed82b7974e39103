import { setTimeout as sleep } from 'node:timers/promises';
import { queue, RejectError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { bodiesIn, eachBroker, fill, latch, memory, proxyTo, range, sorted, watch } from '../../src/kit';
import { majors } from './majors';

const redelivery = { initialDelayMs: 1, maxDelayMs: 1 };

test('both majors that the manual names are tested', () => {
  expect(majors.map(({ version }) => Number.parseInt(version, 10))).toEqual([12, 11]);
});

describe.each(majors)('Nest $version', ({ jms, common, core, terminus, rxjs, validator, moduleOf, create }) => {
  const { JmsModule, JmsListener, JmsTemplate, JmsPools, JmsBody, JmsMessage, JmsContext, JMS_CONNECTION } = jms;
  const { Controller, Get, Global, Inject, Injectable, Module, Scope, UseGuards, UseInterceptors } = common;

  test("a body keeps its large integers, and the log has an error's causes and none of its secrets", async () => {
    const orders = memory.queue();
    const ids = [];
    @Injectable()
    class Billing {
      @JmsListener(orders, { redelivery })
      charge({ body, redelivered }) {
        ids.push(body.id);
        const cause = new Error('no route to https://bank/pay?key=hunter2');
        if (!redelivered) throw new Error('postgres://app:hunter2@db is down', { cause });
      }
    }
    const { app, errors, template } = await create({ providers: [Billing] });
    await app.init();
    await template.send(orders, { id: 1234567890123456789n });
    await expect.poll(() => [ids[0], errors.length]).toEqual([1234567890123456789n, 1]);
    expect(errors[0]).toContain('postgres://db is down; caused by: no route to https://bank/pay');
    expect(errors[0]).toContain('nestjs.test.ts');
    expect(errors[0]).not.toContain('hunter2');
  });

  test.each(eachBroker)('runs a pool on $name, where a throw is a failure whatever the filters', async (target) => {
    const orders = target.queue();
    const [cooked, full] = [[], latch()];
    @Injectable()
    class Kitchen {
      @JmsListener(orders, { maxSession: 4, redelivery })
      async cook({ body, redelivered }, { signal }) {
        await full.opened;
        if (body.n === 3 && !redelivered) throw new Error('The oven is cold.');
        if (!signal.aborted) cooked.push(body.n);
      }
    }
    const swallow = { provide: core.APP_FILTER, useValue: { catch() {} } };
    const alias = { provide: 'alias', useExisting: Kitchen };
    const configuration = moduleOf({ providers: [{ provide: 'url', useValue: target.url }], exports: ['url'] });
    const { app, errors, template, stats } = await create(
      { providers: [Kitchen, swallow, alias] },
      JmsModule.forRootAsync({ imports: [configuration], inject: ['url'], useFactory: async (url) => ({ url }) }),
    );
    await Promise.all(range(10).map((n) => template.send(orders, { n })));
    await app.init();
    await expect.poll(stats).toMatchObject({ running: 4 });
    full.open();
    await expect.poll(stats).toMatchObject({ acknowledged: 10, failed: 1 });
    expect(sorted(cooked)).toEqual(range(10));
    expect(app.get(JmsPools).all()).toEqual([app.get(JmsPools).get(Kitchen, 'cook')]);
    expect(errors).toEqual([expect.stringMatching(/^LISTENER_FAILED.*The oven is cold/s)]);
  });

  test('listens only between the last bootstrap hook and the first destroy hook, and sends beyond both', async () => {
    const [orders, audit] = [memory.queue(), memory.queue()];
    await fill(memory, orders, 2);
    const [events, mayEnd] = [[], latch()];
    const hooksOf = (name) => ({
      provide: name,
      inject: [JmsTemplate, JMS_CONNECTION],
      useFactory: (template, connection) => ({
        async onApplicationBootstrap() {
          await template.send(audit, 'up');
          events.push(`up while ${connection.state}`);
        },
        async onModuleDestroy() {
          events.push(`down while ${connection.state}`);
        },
        onApplicationShutdown: () => template.send(audit, 'down'),
      }),
    });
    @Injectable()
    class Kitchen {
      constructor(@jms.InjectJmsConnection() readonly connection) {}
      @JmsListener(orders, { maxSession: 1 })
      async cook() {
        events.push('begun');
        await mayEnd.opened;
        events.push('ended');
      }
    }
    @Global()
    @Module({ providers: [hooksOf('global')] })
    class GlobalModule {}
    const deep = moduleOf({ imports: [moduleOf({ providers: [Kitchen, hooksOf('deep')] })] });
    const { app } = await create({ imports: [GlobalModule, deep], providers: [hooksOf('root')] });
    const { connection } = app.get(Kitchen);
    await app.init();
    await expect.poll(() => events).toContain('begun');
    const closing = watch(app.close());
    await expect.poll(() => connection.state).toBe('stopped');
    mayEnd.open();
    await closing.promise;
    const thrice = (event) => [event, event, event];
    expect(events).toEqual([...thrice('up while stopped'), 'begun', 'ended', ...thrice('down while stopped')]);
    expect(connection.state).toBe('closed');
    expect(await bodiesIn(memory, orders)).toEqual([{ n: 1 }]);
    expect(await bodiesIn(memory, audit)).toEqual([...thrice('up'), ...thrice('down')]);
  });

  test('shuts down after closeTimeoutMs with a listener that hangs, whose signal aborts', async () => {
    const [orders, signals, never] = [memory.queue(), [], latch()];
    await fill(memory, orders, 1);
    class Kitchen {
      @JmsListener(orders)
      cook(_message, { signal }) {
        signals.push(signal);
        return never.opened;
      }
    }
    const { app, warnings } = await create(
      { providers: [Kitchen] },
      JmsModule.forRoot({ url: memory.url, closeTimeoutMs: 100 }),
    );
    await app.init();
    await expect.poll(() => signals.length).toBe(1);
    await app.close();
    expect(signals[0].aborted).toBe(true);
    expect(warnings).toEqual([expect.stringMatching(/Kitchen.cook.*closeTimeoutMs \(100 ms\).*delivered again/)]);
    await expect.poll(() => memory.admin.depth(orders.name)).toBe(1);
  });

  test('applies guards, interceptors and pipes, and a refusal by any is a failure', async () => {
    const orders = memory.queue();
    const [seen, cooked] = [[], []];
    class Order {
      @validator.IsInt() n: number;
    }
    @Injectable()
    class TenantGuard {
      constructor(@Inject('tenant') readonly tenant) {}
      canActivate(context) {
        return context.getType() === 'rpc' && context.switchToRpc().getData().properties.tenant === this.tenant;
      }
    }
    const noting = (name) => ({
      intercept: (context, next) =>
        next.handle().pipe(rxjs.tap(() => seen.push(`${name} ${context.getHandler().name}`))),
    });
    const Tenant = common.createParamDecorator((_data, context) => context.getArgByIndex(0).properties.tenant);
    @Controller()
    @UseGuards(TenantGuard)
    class Kitchen {
      @UseInterceptors(noting('own'))
      @JmsListener(orders, { redelivery: { maxAttempts: 1 } })
      cook(@JmsContext() context, @JmsBody() order: Order, @JmsMessage() message, @Tenant() tenant) {
        cooked.push([order instanceof Order, order.n, message.deliveryCount, context.signal.aborted, tenant]);
      }
    }
    const providers = [
      { provide: 'tenant', useValue: 'a' },
      { provide: core.APP_INTERCEPTOR, useValue: noting('global') },
    ];
    const { app, errors, template, stats } = await create({ controllers: [Kitchen], providers });
    await app.useGlobalPipes(new common.ValidationPipe({ transform: true })).init();
    for (const [n, tenant] of [
      [1, 'b'],
      ['one', 'a'],
      [1, 'a'],
    ])
      await template.send(orders, { n }, { properties: { tenant } });
    await expect.poll(stats).toMatchObject({ acknowledged: 1, rejected: 2 });
    expect([cooked, seen]).toEqual([[[true, 1, 1, false, 'a']], ['own cook', 'global cook']]);
    expect(errors.join()).toMatch(/Forbidden/);
    expect(errors.join()).toMatch(/n must be an integer/);
  });

  test('makes a request-scoped provider and guard for each message, which is its REQUEST', async () => {
    const orders = memory.queue();
    await fill(memory, orders, 3);
    const seen = [];
    @Injectable({ scope: Scope.REQUEST })
    class Guard {
      constructor(@Inject(core.REQUEST) readonly message) {}
      canActivate = () => this.message.body.n !== 1;
    }
    @Injectable()
    class Kitchen {
      constructor(@Inject(core.REQUEST) readonly message) {}
      @UseGuards(Guard)
      @JmsListener(orders, { redelivery: { maxAttempts: 1 } })
      async cook({ body }) {
        await sleep(1);
        seen.push(`${body.n} ${this.message.body.n}`);
      }
    }
    const { app, stats } = await create({ providers: [Kitchen] });
    await app.init();
    await expect.poll(stats).toMatchObject({ acknowledged: 2, rejected: 1 });
    expect(seen.sort()).toEqual(['0 0', '2 2']);
  });

  test('replies with what a listener returns, once, and keeps few reply queues', async () => {
    const [prices, byHand, replies] = [memory.queue(), memory.queue(), memory.queue()];
    class Prices {
      @JmsListener(prices)
      quote(@JmsBody(common.ParseIntPipe) amount) {
        return rxjs.of({ price: amount + amount });
      }
      @JmsListener(byHand)
      answer(message, { session }) {
        return session.reply(message, 'by hand');
      }
    }
    const { app, template } = await create({ providers: [Prices] });
    await app.init();
    const answers = await Promise.all(range(40).map((n) => template.request(n < 10 ? prices : { ...prices }, `${n}`)));
    expect(answers.map(({ body }) => body.price)).toEqual(range(40).map((n) => n * 2));
    const replyQueues = new Set(answers.map(({ destination }) => destination.name));
    expect(replyQueues.size).toBe(31);
    const readers = async () =>
      (await Promise.all([...replyQueues].map((name) => memory.admin.consumerCount(name).catch(() => 0)))).filter(
        Boolean,
      ).length;
    await expect.poll(readers).toBe(16);
    await expect(template.request(memory.queue(), 'anyone?', { timeoutMs: 10 })).rejects.toMatchObject({
      code: 'TIMEOUT',
    });

    await template.send(byHand, 'question', { replyTo: replies });
    await expect.poll(() => app.get(JmsPools).get(Prices, 'answer').stats().acknowledged).toBe(1);
    expect(await bodiesIn(memory, replies)).toEqual(['by hand']);
  });

  test('gives a listener with `batch` its messages together, and dead-letters the one that it rejects', async () => {
    const [rows, dead, batches] = [memory.queue(), memory.queue(), []];
    await fill(memory, rows, 3);
    class Loader {
      @JmsListener(rows, { batch: { size: 3, waitMs: 60_000 }, maxSession: 1, deadLetter: dead })
      load(@JmsBody() bodies, @JmsMessage() messages) {
        expect(messages.map(({ body }) => body)).toEqual(bodies);
        batches.push(bodies.map(({ n }) => n));
        if (bodies.some(({ n }) => n === 1)) throw new RejectError('No such row.');
      }
    }
    const { app, stats } = await create({ providers: [Loader] });
    await app.init();
    await expect.poll(stats).toMatchObject({ acknowledged: 2, deadLettered: 1 });
    expect([batches, await bodiesIn(memory, dead)]).toEqual([[[0, 1, 2], [0], [1], [2]], [{ n: 1 }]]);
  });

  test('answers Terminus', async () => {
    const [orders, proxy] = [memory.queue(), await proxyTo(memory)];
    @Controller()
    class Probes {
      constructor(
        @Inject(terminus.HealthCheckService) readonly health,
        @Inject(jms.JmsHealthIndicator) readonly indicator,
      ) {}
      @Get(':probe')
      check(@common.Param('probe') probe) {
        return this.health.check([() => this.indicator[probe]()]);
      }
      @JmsListener(orders)
      cook() {}
    }
    const metadata = { imports: [terminus.TerminusModule], controllers: [Probes] };
    const { app } = await create(metadata, JmsModule.forRoot({ url: proxy.url }));
    await app.listen(0, '127.0.0.1');
    const base = await app.getUrl();
    const statuses = () =>
      Promise.all(['isLive', 'isReady', 'isHealthy'].map(async (probe) => (await fetch(`${base}/${probe}`)).status));
    expect(await statuses()).toEqual([200, 200, 200]);
    proxy.refuse();
    proxy.cut();
    await expect.poll(statuses).toEqual([200, 503, 503]);
    const { error } = await (await fetch(`${base}/isReady`)).json();
    expect(error.jms.reasons[0]).toContain('interrupted');
    proxy.heal();
    await expect.poll(statuses).toEqual([200, 200, 200]);
    await expect.poll(() => memory.admin.consumerCount(orders.name)).toBe(1);
    await memory.admin.deleteQueue(orders.name);
    await expect.poll(statuses).toEqual([503, 200, 503]);
  });

  test('fails to start, and closes its connection, on a listener that cannot be made', async () => {
    class Kitchen {
      @JmsListener(queue('orders'), { concurrency: 2 })
      cook() {}
    }
    const { app } = await create({ providers: [Kitchen] });
    await expect(app.init()).rejects.toThrow(/Kitchen\.cook: Unknown option "concurrency"/);
    expect(app.get(JMS_CONNECTION).state).toBe('closed');
    await expect(create({ imports: [JmsModule.forRoot({ url: memory.url })] })).rejects.toThrow('more than once');
    expect(() => JmsModule.forRootAsync({ useClass: Kitchen })).toThrow('needs "useFactory"');
  });
});
