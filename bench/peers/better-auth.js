// better-auth with email codes. It sends no mail, so the load is told the one code that it always issues.
import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { betterAuth } from 'better-auth';
import { getMigrations } from 'better-auth/db/migration';
import { toNodeHandler } from 'better-auth/node';
import { emailOTP } from 'better-auth/plugins';
import { openDatabase } from './database.js';

/** @type {{ port: number, file: string, code: string }} */
const { port, file, code } = JSON.parse(process.argv[2]);

const options = {
  baseURL: `http://localhost:${port}`,
  secret: randomBytes(32).toString('base64'),
  database: openDatabase(file),
  rateLimit: { enabled: false },
  telemetry: { enabled: false },
  plugins: [emailOTP({ otpLength: code.length, generateOTP: () => code, sendVerificationOTP: async () => {} })],
};

await (await getMigrations(options)).runMigrations();
createServer(toNodeHandler(betterAuth(options))).listen(port, '127.0.0.1');
