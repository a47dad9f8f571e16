import { Browser, unescapeHtml } from '../load/browser.js';
import { Connection } from '../load/connection.js';
import { emailOf } from '../operations/provider.js';
import { figure, printTable, progress, verdict } from '../report.js';

export const OWNER = 'owner@example.com';

const GOAL_MS = 50;
const VISITS = 5;
const ID = /\b([a-z]+)_[0-9a-v]{26}\b/g;

/**
 * What links to one kind of page have in common: the path without its ids, and the query with only the values that are words,
 * such as a chart's range.
 * @param {URL} url
 */
function shapeOf({ pathname, searchParams }) {
  const query = [...searchParams]
    .map(([name, value]) => (/^[a-z_.]+$/.test(value) ? `${name}=${value}` : name))
    .join('&');
  return pathname.replace(ID, '{$1}') + (query && `?${query}`);
}

/**
 * The page's links, and its search and filter forms with one field filled in, by shape.
 * @param {string} html
 * @param {URL} base
 * @param {Record<string, Record<string, string>>} entries what to type, by the field's name and the kind of entry
 * @returns {Generator<[string, URL]>}
 */
function* waysOnward(html, base, entries) {
  for (const [, href] of html.matchAll(/<a\b[^>]*\bhref="([^"]+)"/g)) {
    const url = new URL(unescapeHtml(href), base);
    yield [shapeOf(url), url];
  }
  for (const [form, action] of html.matchAll(/<form\b[^>]*method="get" action="([^"]*)".*?<\/form>/gs)) {
    for (const [, name] of form.matchAll(/<(?:input|select)\b[^>]*\bname="([^"]+)"/g)) {
      for (const [kind, text] of Object.entries(entries[name] ?? {})) {
        const url = new URL(unescapeHtml(action), base);
        url.searchParams.set(name, text);
        yield [`${shapeOf(url)} (${kind})`, url];
      }
    }
  }
}

/**
 * Signs in as the owner, and times one page of every kind that links lead to.
 * @param {import('../operations/tenant.js').Tenant} tenant
 */
export async function measureConsole(tenant) {
  progress('console pages');
  const [connection, browser] = [await Connection.open(tenant.port), new Browser(tenant.origin)];
  const home = new URL('/console', tenant.origin);
  const landing = (await tenant.fillInHostedLogin(connection, browser, home.href, OWNER)).expect(200);

  const email = emailOf(tenant.users - 1);
  const failed = await connection.get(`${tenant.managementPath}/users?limit=0`, tenant.apiKeyHeader);
  const entries = {
    q: { address: email, 'request id': failed.json(400).request_id, 'part of an address': 'user-' },
    email_prefix: { 'most users': 'user-', nobody: 'no-1' },
    type: { 'most events': 'user.signed_in', 'no event': 'passkey.deleted' },
    environment_id: { 'the large one': tenant.workspace.environment_id },
  };

  /** @param {URL} url */
  const isOwn = ({ origin, pathname }) =>
    origin === home.origin &&
    pathname.startsWith(home.pathname) &&
    (!pathname.includes('/env_') || pathname.includes(tenant.workspace.environment_id));

  const rows = [];
  // A map's loop also reaches the entries that are added during it.
  const pages = new Map([[shapeOf(home), home]]);
  for (const [shape, url] of pages) {
    const times = [];
    let page = landing;
    while (times.length < VISITS) {
      const startedAt = performance.now();
      page = (await browser.visit(connection, url.pathname + url.search)).expect(200);
      times.push(performance.now() - startedAt);
    }
    for (const [nextShape, next] of waysOnward(page.body, url, entries)) {
      if (isOwn(next) && !pages.has(nextShape)) pages.set(nextShape, next);
    }
    times.sort((a, b) => a - b);
    rows.push({
      page: `\`${shape}\``,
      'median ms': figure(times[VISITS >> 1], 1),
      'slowest ms': figure(times[VISITS - 1], 1),
      [`within ${GOAL_MS} ms`]: verdict(times[VISITS - 1] <= GOAL_MS),
    });
  }
  connection.close();
  printTable(`Console pages with ${figure(tenant.users)} users`, rows);
}
