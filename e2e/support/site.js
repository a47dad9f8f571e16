import { after } from 'node:test';
import { startServer, uniqueEmail } from '@auth-platform/testkit';
import { startApp } from './app.js';
import { submit, useChromium } from './browser.js';

/** @typedef {import('playwright-core').Page} Page */
/** @typedef {Awaited<ReturnType<typeof startServer>>} Server */

/**
 * The server, an app on another site and Chromium, for one test file, with the steps that a person takes.
 * @param {Record<string, string>} [env] the server's settings
 */
export async function useSite(env) {
  const server = await startServer({ host: 'localhost', env });
  after(server.close);
  const app = await startApp(server);
  after(app.close);
  const { browser, openPage } = await useChromium();

  /**
   * @param {Page} page
   * @param {Record<string, string>} [parameters] for the authorize request
   */
  const beginSignIn = (page, parameters) => page.goto(`${app.url}/login?${new URLSearchParams(parameters)}`);

  /**
   * Sends the address form, and returns the code that arrives by mail.
   * @param {Page} page
   * @param {string} email
   */
  async function requestCode(page, email) {
    await submit(page, 'email', email);
    return server.mail.nextCode(email);
  }

  /**
   * Fills in both forms.
   * @param {Page} page
   * @param {string} email
   */
  const proveAddress = async (page, email) => submit(page, 'code', await requestCode(page, email));

  /**
   * The ID token's claims, once the browser is back at the app.
   * @param {Page} page
   */
  async function claimsAtApp(page) {
    await page.waitForURL(`${app.url}/`);
    return (await shownJson(page)).claims;
  }

  return {
    server,
    app,
    browser,
    openPage,
    beginSignIn,
    requestCode,
    proveAddress,
    claimsAtApp,
    /**
     * As `proveAddress`, but waits until the page has found the authenticator, which decides the passkey offer.
     * @param {Page} page
     * @param {string} email
     */
    async proveAddressOnCapableDevice(page, email) {
      const code = await requestCode(page, email);
      await page.locator('input[name=passkey_capable][value="1"]').waitFor({ state: 'attached' });
      await submit(page, 'code', code);
    },
    /** @param {Page} page */
    async signIn(page, email = uniqueEmail()) {
      await beginSignIn(page);
      await proveAddress(page, email);
      return claimsAtApp(page);
    },
    /** @param {Page} page */
    async signInToAccount(page, email = uniqueEmail()) {
      await page.goto(`${server.issuer}/account`);
      await proveAddress(page, email);
      return email;
    },
    /**
     * Opens one of the app's pages, and returns what it shows.
     * @param {Page} page
     * @param {string} path
     */
    async askApp(page, path) {
      await page.goto(app.url + path);
      return shownJson(page);
    },
    /**
     * What the Management API lists for a person.
     * @param {string} email
     * @param {'sessions' | 'passkeys'} collection
     */
    async listFor(email, collection) {
      const users = `${server.management.environmentPath}/users`;
      const [user] = await server.management.listAll(`${users}?email=${encodeURIComponent(email)}`);
      return server.management.listAll(`${users}/${user.id}/${collection}`);
    },
  };
}

/** @param {Page} page */
const shownJson = async (page) => JSON.parse(await page.locator('pre').innerText());
