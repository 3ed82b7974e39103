import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ConfigService } from '@nestjs/config';
import { IsInt, IsPositive } from 'class-validator';
import { type Connection, queue } from 'rhea-jms';
import { InjectJmsConnection } from 'rhea-jms/nestjs';
import { fromTypeOrm, type Outbox, openOutbox, type Relay } from 'rhea-jms/postgres';
import { DataSource, type EntityManager } from 'typeorm';

export type EventType = 'order.placed' | 'order.cancelled';

export class OrderEvent {
  @IsInt() orderId!: number;
  @IsInt() @IsPositive() cents!: number;
}

export const eventsOf = (config: ConfigService) =>
  queue<OrderEvent>(config.get('QUEUE', 'order-events'), { declare: true });

/** Publishes an event if, and only if, its transaction commits. */
@Injectable()
export class Events implements OnModuleInit, OnModuleDestroy {
  private outbox!: Outbox;
  private relay?: Relay;

  constructor(
    private readonly config: ConfigService,
    private readonly database: DataSource,
    @InjectJmsConnection() private readonly connection: Connection,
  ) {}

  async onModuleInit() {
    this.outbox = await openOutbox(fromTypeOrm(this.database), { name: 'shop' });
    this.relay = await this.outbox.startRelay(this.connection);
  }

  /** Listeners have ended by now, and the database and the connection are still open. */
  async onModuleDestroy() {
    await this.relay?.close();
  }

  async publish(transaction: EntityManager, type: EventType, event: OrderEvent) {
    // The group keeps the events of one order in order.
    const options = { type, groupId: `order-${event.orderId}` };
    await this.outbox.send(fromTypeOrm(transaction), eventsOf(this.config), event, options);
  }
}
