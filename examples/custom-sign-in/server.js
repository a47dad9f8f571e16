// Serves the files in public/. The whole sign-in runs in the browser, so any static host would do.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { registerDevClient } from './dev-client.js';

const { ISSUER, CLIENT_ID, PORT = '3002' } = process.env;
const origin = `http://localhost:${PORT}`;
const settings = ISSUER && CLIENT_ID ? { issuer: ISSUER, clientId: CLIENT_ID } : await registerDevClient(origin);

/** @param {string} name */
const read = (name) => readFile(new URL(`public/${name}`, import.meta.url), 'utf8');

const files = new Map([
  ['/', { type: 'text/html', body: await read('index.html') }],
  ['/app.js', { type: 'text/javascript', body: await read('app.js') }],
  ['/auth.js', { type: 'text/javascript', body: await read('auth.js') }],
  ['/style.css', { type: 'text/css', body: await read('style.css') }],
  ['/settings.json', { type: 'application/json', body: JSON.stringify(settings) }],
]);

// The page holds tokens, so it runs no script but its own and talks to nobody but the issuer.
const policy = `default-src 'self'; connect-src 'self' ${new URL(settings.issuer).origin}; frame-ancestors 'none'`;

createServer((request, response) => {
  const file = files.get(request.url?.split('?')[0] ?? '');
  if (!file) return response.writeHead(404).end();
  response.writeHead(200, { 'content-type': `${file.type}; charset=utf-8`, 'content-security-policy': policy });
  response.end(file.body);
}).listen(Number(PORT), 'localhost', () => console.log(`Open ${origin}`));
