/**
 * Registers a Client for `origin` with a running `auth-platform dev`.
 * @param {string} origin
 * @returns {Promise<import('./public/auth.js').Settings>}
 */
export async function registerDevClient(origin) {
  const serverUrl = process.env.AUTH_PLATFORM_URL ?? 'http://localhost:8080';
  const answer = await fetch(`${serverUrl}/dev/settings.json`).catch(() => undefined);
  if (!answer?.ok) {
    console.error(`Start \`auth-platform dev\` first: it does not answer at ${serverUrl}.`);
    process.exit(1);
  }
  const dev = await answer.json();

  const created = await fetch(`${serverUrl}/management/v1/environments/${dev.environment_id}/clients`, {
    method: 'POST',
    headers: { authorization: `Bearer ${dev.api_key}`, 'content-type': 'application/json' },
    body: JSON.stringify({ name: 'Custom sign-in', type: 'public', direct_auth: true, allowed_origins: [origin] }),
  });
  if (!created.ok) throw new Error(`the Client was refused: ${await created.text()}`);
  console.log(`Codes arrive at ${serverUrl}/dev/inbox`);
  return { issuer: dev.issuer, clientId: (await created.json()).id };
}
