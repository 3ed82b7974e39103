import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ConfigService } from '@nestjs/config';
import type { Message } from 'rhea-jms';
import { JmsBody, JmsListener, JmsMessage } from 'rhea-jms/nestjs';
import { fromTypeOrm, type Inbox, openInbox } from 'rhea-jms/postgres';
import { DataSource } from 'typeorm';
import { Invoice } from './entities.js';
import { type EventType, eventsOf, OrderEvent } from './events.js';

const OnEvent = (type: EventType) =>
  JmsListener(
    { inject: [ConfigService], useFactory: (config) => ({ destination: eventsOf(config) }) },
    // Fewer than the database's 10 connections, which requests need too.
    { name: 'billing', maxSession: 5, when: (message) => message.type === type },
  );

@Injectable()
export class Billing implements OnModuleInit {
  private inbox!: Inbox;

  constructor(private readonly database: DataSource) {}

  async onModuleInit() {
    this.inbox = await openInbox(fromTypeOrm(this.database), 'billing');
  }

  @OnEvent('order.placed')
  async charge(@JmsBody() { orderId, cents }: OrderEvent, @JmsMessage() message: Message) {
    await this.bill(message, orderId, cents);
  }

  @OnEvent('order.cancelled')
  async refund(@JmsBody() { orderId, cents }: OrderEvent, @JmsMessage() message: Message) {
    await this.bill(message, orderId, -cents);
  }

  /** A message can come twice. Its claim commits with its invoice, so it is billed once. */
  private bill(message: Message, orderId: number, cents: number) {
    return this.database.transaction(async (transaction) => {
      if (await this.inbox.claim(fromTypeOrm(transaction), message))
        await transaction.insert(Invoice, { orderId, cents });
    });
  }
}
