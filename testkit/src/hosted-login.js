import { randomUUID } from 'node:crypto';

export const uniqueEmail = () => `person-${randomUUID()}@example.com`;

/**
 * Fills in the Hosted Login's two forms and follows the redirects that come after.
 * @param {import('./user-agent.js').UserAgent} agent
 * @param {import('./user-agent.js').Page} emailPage where the authorize request led
 * @param {object} options
 * @param {string} options.email
 * @param {{ nextCode(address: string): Promise<string> }} options.mail
 * @param {import('./user-agent.js').StopBefore} [options.stopBefore]
 */
export async function completeHostedLogin(agent, emailPage, { email, mail, stopBefore }) {
  const codePage = await agent.submit(emailPage, { email });
  if (codePage.status !== 200) throw new Error(`the email form answered ${codePage.status}:\n${codePage.body}`);
  return agent.submit(codePage, { code: await mail.nextCode(email) }, { stopBefore });
}
