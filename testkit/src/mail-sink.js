import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { waitFor } from './net.js';

/** @typedef {{ to: string[], subject: string, text: string, html: string }} Mail */

/** An SMTP server on loopback that keeps what it receives. */
export async function startMailSink() {
  /** @type {Mail[]} */
  const messages = [];
  /** @type {WeakSet<Mail>} */
  const taken = new WeakSet();

  const smtp = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 100,
    onData(stream, session, done) {
      const to = session.envelope.rcptTo.map(({ address }) => address);
      buffer(stream)
        .then((raw) => PostalMime.parse(raw))
        .then(({ subject = '', text = '', html = '' }) => {
          messages.push({ to, subject, text, html });
          done();
        }, done);
    },
  });
  // Tests kill the sender in mid-conversation, which resets its connections.
  smtp.on('error', () => {});
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (smtp.server.address());

  /**
   * Waits for the oldest mail to `address` that no earlier call returned.
   * @param {string} address
   */
  function next(address) {
    return waitFor(`mail to ${address}`, () => {
      const mail = messages.find((candidate) => !taken.has(candidate) && candidate.to.includes(address));
      if (mail) taken.add(mail);
      return mail;
    });
  }

  return {
    url: `smtp://127.0.0.1:${port}`,
    messages,
    next,
    /** @param {string} address */
    async nextCode(address) {
      const { subject } = await next(address);
      const code = /\d{6,}/.exec(subject)?.[0];
      if (!code) throw new Error(`no code in the subject "${subject}"`);
      return code;
    },
    /** @returns {Promise<void>} */
    close: () => new Promise((resolve) => smtp.close(resolve)),
  };
}
