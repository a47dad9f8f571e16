// Usage: node with-dev-client.js DEFAULT_PORT COMMAND [ARGS...]
// Registers a Client with a running `auth-platform dev`, and runs COMMAND with the settings that an app needs.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';

const [defaultPort, command, ...args] = process.argv.slice(2);
const serverUrl = process.env.AUTH_PLATFORM_URL ?? 'http://localhost:8080';
const port = process.env.PORT ?? defaultPort;
const baseUrl = `http://localhost:${port}`;

async function fetchJson(path, init) {
  const response = await fetch(serverUrl + path, init);
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
  return response.json();
}

const settings = await fetchJson('/dev/settings.json').catch((error) => {
  console.error(`Start \`auth-platform dev\` first: it does not answer at ${serverUrl} (${error.message}).`);
  process.exit(1);
});

const client = await fetchJson(`/management/v1/environments/${settings.environment_id}/clients`, {
  method: 'POST',
  headers: { authorization: `Bearer ${settings.api_key}`, 'content-type': 'application/json' },
  body: JSON.stringify({
    name: process.env.npm_package_name ?? 'example',
    type: 'confidential',
    redirect_uris: [`${baseUrl}/auth/callback`],
    post_logout_redirect_uris: [`${baseUrl}/`],
  }),
});

console.log(`Open ${baseUrl} and sign in. The code arrives at ${serverUrl}/dev/inbox`);
const app = spawn(command, args, {
  stdio: 'inherit',
  env: {
    ...process.env,
    PORT: port,
    BASE_URL: baseUrl,
    ISSUER: settings.issuer,
    CLIENT_ID: client.id,
    CLIENT_SECRET: client.secret,
    SESSION_SECRET: randomBytes(32).toString('base64'),
  },
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => app.kill(signal));
app.on('exit', (code) => process.exit(code ?? 0));
