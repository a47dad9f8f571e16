import { once } from 'node:events';
import { createServer } from 'node:net';

/** @typedef {{ code: Promise<string>, arrive(code: string): void }} Expected */

/**
 * Speaks the receiving side of SMTP on one connection.
 * @param {import('node:net').Socket} socket
 * @param {(recipient: string, message: string) => void} deliver
 */
function converse(socket, deliver) {
  let received = '';
  let recipient = '';
  let inMessage = false;

  /** @param {string} text */
  function answer(text) {
    if (inMessage) {
      inMessage = false;
      deliver(recipient, text);
      return '250 taken';
    }
    const verb = text.slice(0, 4).toUpperCase();
    if (verb === 'RCPT') recipient = text.slice(text.indexOf('<') + 1, text.indexOf('>'));
    inMessage = verb === 'DATA';
    if (verb === 'EHLO') return '250-localhost\r\n250-PIPELINING\r\n250 8BITMIME';
    return inMessage ? '354 go on' : verb === 'QUIT' ? '221 bye' : '250 ok';
  }

  socket.setEncoding('latin1').on('data', (text) => {
    received += text;
    let answers = '';
    for (;;) {
      const terminator = inMessage ? '\r\n.\r\n' : '\r\n';
      const end = received.indexOf(terminator);
      if (end < 0) break;
      answers += `${answer(received.slice(0, end))}\r\n`;
      received = received.slice(end + terminator.length);
    }
    if (answers) socket.write(answers);
  });
  // The sender is killed at the end of a run, which resets its connections.
  socket.on('error', () => socket.destroy());
  socket.write('220 localhost\r\n');
}

/** An SMTP server that reads only the code in the subject. The test kit's parses MIME, and would be the bottleneck. */
export async function startSmtpSink() {
  /** @type {Map<string, Expected>} */
  const waiting = new Map();

  /** @type {Parameters<typeof converse>[1]} */
  function deliver(recipient, message) {
    const code = /^Subject: .*?(\d{6,})/m.exec(message)?.[1];
    if (!code) return;
    waiting.get(recipient)?.arrive(code);
    waiting.delete(recipient);
  }

  const server = createServer({ noDelay: true }, (socket) => converse(socket, deliver));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `smtp://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`,
    /**
     * Await it before the request that sends the mail. Two loads that draw one address take turns.
     * @param {string} address
     */
    async expect(address) {
      while (waiting.has(address)) await waiting.get(address)?.code;
      /** @type {Expected['arrive']} */
      let arrive = () => {};
      /** @type {Promise<string>} */
      const code = new Promise((resolve) => (arrive = resolve));
      waiting.set(address, { code, arrive });
      return { code };
    },
    close: () => server.close(),
  };
}
