/** @typedef {import('./connection.js').Connection} Connection */
/** @typedef {import('./connection.js').Reply} Reply */

const HEADERS =
  'accept: text/html\r\naccept-language: en-US,en;q=0.9\r\n' +
  'user-agent: Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0\r\n';

/** @param {string} text */
export const unescapeHtml = (text) => text.replace(/&(amp|#38);/g, '&');

/** Cookies, redirects and forms on one origin, at a fraction of the cost of the test kit's `UserAgent`. */
export class Browser {
  /** @type {Map<string, string>} */
  #cookies = new Map();
  #origin;

  /** @param {string} origin */
  constructor(origin) {
    this.#origin = origin;
  }

  #headers() {
    if (this.#cookies.size === 0) return HEADERS;
    return `${HEADERS}cookie: ${[...this.#cookies.values()].join('; ')}\r\n`;
  }

  /**
   * Stops at a page, or at a redirect that leaves the origin.
   * @param {Connection} connection
   * @param {Reply} reply
   * @returns {Promise<Reply> | Reply}
   */
  #follow(connection, reply) {
    for (const [, pair, name, value] of reply.head.matchAll(/\r\nset-cookie: (([^=]+)=([^;\r]*))/gi)) {
      if (value) this.#cookies.set(name, pair);
      else this.#cookies.delete(name);
    }
    const location = reply.status >= 300 && reply.status < 400 && reply.header('location');
    const staysHere = location && (location.startsWith('/') || location.startsWith(`${this.#origin}/`));
    return staysHere ? this.visit(connection, location) : reply;
  }

  /** @param {string} url */
  #path(url) {
    return url.startsWith(this.#origin) ? url.slice(this.#origin.length) : url;
  }

  /**
   * @param {Connection} connection
   * @param {string} url
   */
  async visit(connection, url) {
    return this.#follow(connection, await connection.get(this.#path(url), this.#headers()));
  }

  /**
   * Posts the page's first form with its hidden inputs and one typed field.
   * @param {Connection} connection
   * @param {Reply} page
   * @param {string} name
   * @param {string} value
   */
  async submit(connection, page, name, value) {
    const start = page.expect(200).body.indexOf('<form');
    const form = page.body.slice(start, page.body.indexOf('</form>', start));
    page.check(form.includes(`name="${name}"`), `a form with the input "${name}"`);
    let body = `${name}=${encodeURIComponent(value)}`;
    for (const hidden of form.matchAll(/type="hidden" name="([^"]+)" value="([^"]*)"/g)) {
      body += `&${hidden[1]}=${encodeURIComponent(unescapeHtml(hidden[2]))}`;
    }
    const action = this.#path(unescapeHtml(/action="([^"]+)"/.exec(form)?.[1] ?? ''));
    const headers = `${this.#headers()}origin: ${this.#origin}\r\nsec-fetch-site: same-origin\r\n`;
    return this.#follow(connection, await connection.postForm(action, body, headers));
  }
}
