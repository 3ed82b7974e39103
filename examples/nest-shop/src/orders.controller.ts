import { Body, Controller, Delete, Get, NotFoundException, Param, ParseIntPipe, Post } from '@nestjs/common';
import { IsInt, IsPositive } from 'class-validator';
import { DataSource } from 'typeorm';
import { Invoice, Order } from './entities.js';
import { Events } from './events.js';

class NewOrder {
  @IsInt() @IsPositive() cents!: number;
}

@Controller('orders')
export class OrdersController {
  constructor(
    private readonly database: DataSource,
    private readonly events: Events,
  ) {}

  @Post()
  place(@Body() { cents }: NewOrder) {
    return this.database.transaction(async (transaction) => {
      const order = await transaction.save(transaction.create(Order, { cents }));
      await this.events.publish(transaction, 'order.placed', { orderId: order.id, cents });
      return order;
    });
  }

  @Delete(':id')
  cancel(@Param('id', ParseIntPipe) id: number) {
    return this.database.transaction(async (transaction) => {
      const { affected } = await transaction.update(Order, { id, cancelled: false }, { cancelled: true });
      if (!affected) throw new NotFoundException('There is no such open order.');
      const order = await transaction.findOneByOrFail(Order, { id });
      await this.events.publish(transaction, 'order.cancelled', { orderId: id, cents: order.cents });
      return order;
    });
  }

  @Get(':id/invoices')
  invoices(@Param('id', ParseIntPipe) orderId: number) {
    return this.database.manager.find(Invoice, { where: { orderId }, order: { id: 'ASC' } });
  }
}
