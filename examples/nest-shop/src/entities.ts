import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('orders')
export class Order {
  @PrimaryGeneratedColumn() id!: number;
  @Column() cents!: number;
  @Column({ default: false }) cancelled!: boolean;
}

/** A credit note is an invoice for a negative amount. */
@Entity('invoices')
export class Invoice {
  @PrimaryGeneratedColumn() id!: number;
  @Column() orderId!: number;
  @Column() cents!: number;
}
