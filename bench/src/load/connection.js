import { once } from 'node:events';
import { connect } from 'node:net';

const FORM = 'content-type: application/x-www-form-urlencoded\r\n';
const JSON_BODY = 'content-type: application/json\r\n';

/** Each read is decoded before the next one, so all connections can share a buffer. */
const READ_BUFFER = Buffer.allocUnsafe(256 * 1024);

export class Reply {
  /**
   * @param {string} request the request line's method and path, for messages
   * @param {string} head
   * @param {string} body read as Latin-1, so that its length is its size in bytes
   */
  constructor(request, head, body) {
    this.request = request;
    this.head = head;
    this.body = body;
    this.status = Number(head.slice(9, 12));
  }

  /** @param {string} name */
  header(name) {
    return new RegExp(`\r\n${name}: ([^\r]*)`, 'i').exec(this.head)?.[1];
  }

  /**
   * Ends the run, showing this reply, unless `condition` holds.
   * @param {unknown} condition
   * @param {string} expectation
   */
  check(condition, expectation) {
    if (condition) return this;
    throw new Error(`${this.request}: expected ${expectation}\n${this.head}\n\n${this.body.slice(0, 2000)}`);
  }

  /** @param {number} status */
  expect(status) {
    return this.status === status ? this : this.check(false, `status ${status}`);
  }

  /** @returns {any} */
  json(status = 200) {
    return JSON.parse(this.expect(status).body);
  }
}

/**
 * The body, once its last chunk has arrived.
 * @param {string} text
 */
function joinChunks(text) {
  let body = '';
  for (let at = 0; ;) {
    const start = text.indexOf('\r\n', at) + 2;
    const size = parseInt(text.slice(at, start), 16);
    at = start + size + 2;
    if (start === 1 || at > text.length) return undefined;
    if (size === 0) return body;
    body += text.slice(start, start + size);
  }
}

/**
 * @param {string} head
 * @param {string} rest
 */
function completeBody(head, rest) {
  const length = /\r\ncontent-length: (\d+)/i.exec(head);
  if (length) return rest.length >= Number(length[1]) ? rest : undefined;
  return /\r\ntransfer-encoding: chunked/i.test(head) ? joinChunks(rest) : '';
}

/** A keep-alive HTTP/1.1 connection to loopback, one request at a time. Headers are given as wire text. */
export class Connection {
  #socket;
  #host;
  #received = '';
  /** @type {{ request: string, resolve(reply: Reply): void, reject(error: Error): void } | undefined} */
  #waiting;
  requests = 0;

  /** @param {number} port */
  static async open(port) {
    const connection = new Connection(port);
    await once(connection.#socket, 'connect');
    return connection;
  }

  /** @param {number} port */
  constructor(port) {
    this.#host = `host: localhost:${port}\r\n`;
    const callback = (/** @type {number} */ size) => {
      this.#receive(READ_BUFFER.toString('latin1', 0, size));
      return true;
    };
    this.#socket = connect({ host: '127.0.0.1', port, noDelay: true, onread: { buffer: READ_BUFFER, callback } });
    this.#socket.on('error', (error) => this.#waiting?.reject(error));
    this.#socket.on('close', () => this.#waiting?.reject(new Error(`${this.#waiting.request}: the connection closed`)));
  }

  /** @param {string} text */
  #receive(text) {
    const received = (this.#received += text);
    const headEnd = received.indexOf('\r\n\r\n');
    if (headEnd < 0) return;
    const head = received.slice(0, headEnd);
    const body = completeBody(head, received.slice(headEnd + 4));
    if (body === undefined) return;
    const waiting = this.#waiting;
    if (!waiting) throw new Error(`a reply came without a request:\n${head}`);
    this.#received = '';
    this.#waiting = undefined;
    waiting.resolve(new Reply(waiting.request, head, body));
  }

  /**
   * @param {string} request
   * @param {string} headers
   * @param {string} [body] ASCII
   * @returns {Promise<Reply>}
   */
  #send(request, headers, body) {
    const rest = body === undefined ? '\r\n' : `content-length: ${body.length}\r\n\r\n${body}`;
    this.requests++;
    return new Promise((resolve, reject) => {
      this.#waiting = { request, resolve, reject };
      this.#socket.write(
        `${request} HTTP/1.1\r\n${this.#host}${headers}${rest}`,
        'latin1',
        this.#socket.destroyed ? reject : undefined,
      );
    });
  }

  /** @param {string} path */
  get(path, headers = '') {
    return this.#send(`GET ${path}`, headers);
  }

  /**
   * @param {string} path
   * @param {string} form already encoded
   */
  postForm(path, form, headers = '') {
    return this.#send(`POST ${path}`, FORM + headers, form);
  }

  /**
   * @param {'POST' | 'PATCH'} method
   * @param {string} path
   * @param {unknown} value
   */
  sendJson(method, path, value, headers = '') {
    return this.#send(`${method} ${path}`, JSON_BODY + headers, JSON.stringify(value));
  }

  close() {
    this.#socket.destroy();
  }
}
