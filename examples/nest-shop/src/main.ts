import { ConfigService } from '@nestjs/config';
import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module.js';

const app = await NestFactory.create(AppModule);
app.enableShutdownHooks();
// The routes ask for no login.
await app.listen(app.get(ConfigService).get('PORT', 8080), '127.0.0.1');
console.log(`Listening on ${await app.getUrl()}`);
