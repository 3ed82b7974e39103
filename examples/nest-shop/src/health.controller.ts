import { Controller, Get } from '@nestjs/common';
import { HealthCheckService, TypeOrmHealthIndicator } from '@nestjs/terminus';
import { JmsHealthIndicator } from 'rhea-jms/nestjs';

@Controller('health')
export class HealthController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly database: TypeOrmHealthIndicator,
    private readonly jms: JmsHealthIndicator,
  ) {}

  @Get('live')
  live() {
    return this.health.check([() => this.jms.isLive()]);
  }

  /** Orders need no broker: their events wait in the outbox. */
  @Get('ready')
  ready() {
    return this.health.check([() => this.database.pingCheck('database', { timeout: 5000 })]);
  }
}
