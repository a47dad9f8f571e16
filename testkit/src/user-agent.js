import { parse } from 'node-html-parser';
import { CookieJar } from 'tough-cookie';

const MAX_REDIRECTS = 20;

/**
 * @typedef {object} Page
 * @property {string} url
 * @property {number} status
 * @property {Headers} headers
 * @property {string} body
 * @property {string | undefined} location the absolute target of a redirect
 */

/** @typedef {(url: string) => boolean} StopBefore picks a redirect that is not to be followed */

/** A browser without scripts: it keeps cookies, follows redirects and submits forms. */
export class UserAgent {
  jar = new CookieJar();
  /** Every response so far. @type {Page[]} */
  history = [];
  #send;

  /** @param {(request: Request) => Promise<Response>} [send] replaces the network, to reach an app in this process */
  constructor(send = fetch) {
    this.#send = send;
  }

  /**
   * A request that carries this browser's cookies.
   * @param {string} url
   * @param {RequestInit} [init]
   */
  buildRequest(url, init) {
    const request = new Request(url, { ...init, redirect: 'manual' });
    const cookie = this.jar.getCookieStringSync(url);
    if (cookie) request.headers.set('cookie', cookie);
    return request;
  }

  /**
   * One exchange, with no redirect followed.
   * @param {string} url
   * @param {RequestInit} [init]
   * @returns {Promise<Page>}
   */
  async request(url, init) {
    const response = await this.#send(this.buildRequest(url, init));
    const { status, headers } = response;
    for (const cookie of headers.getSetCookie()) this.jar.setCookieSync(cookie, url);
    const target = status >= 300 && status < 400 ? headers.get('location') : null;
    const page = {
      url,
      status,
      headers,
      body: await response.text(),
      location: target ? new URL(target, url).href : undefined,
    };
    this.history.push(page);
    return page;
  }

  /**
   * @param {string} url
   * @param {RequestInit & { stopBefore?: StopBefore }} [options]
   */
  async navigate(url, { stopBefore, ...init } = {}) {
    const accept = { accept: 'text/html' };
    let page = await this.request(url, { ...init, headers: { ...accept, ...init.headers } });
    for (let hops = 0; page.location && !stopBefore?.(page.location); hops++) {
      if (hops === MAX_REDIRECTS) throw new Error(`redirect loop at ${page.url}`);
      page = await this.request(page.location, { headers: accept });
    }
    return page;
  }

  /**
   * Posts the page's first form with its hidden inputs and `fields`.
   * @param {Page} page
   * @param {Record<string, string>} [fields]
   * @param {{ stopBefore?: StopBefore }} [options]
   */
  submit(page, fields = {}, { stopBefore } = {}) {
    const form = parse(page.body).querySelector('form');
    if (!form) throw new Error(`no form at ${page.url} (${page.status}):\n${page.body}`);
    const body = new URLSearchParams();
    for (const input of form.querySelectorAll('input[type=hidden][name]')) {
      body.append(input.getAttribute('name') ?? '', input.getAttribute('value') ?? '');
    }
    for (const [name, value] of Object.entries(fields)) body.set(name, value);
    const headers = { origin: new URL(page.url).origin, 'sec-fetch-site': 'same-origin' };
    const action = new URL(form.getAttribute('action') ?? '', page.url).href;
    return this.navigate(action, { method: 'POST', headers, body, stopBefore });
  }
}
