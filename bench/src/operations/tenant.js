import { managementApi } from '@auth-platform/testkit';
import { Provider } from './provider.js';
import { MACHINE_SCOPE, REDIRECT_URI } from './relying-party.js';

const CLIENT_FIELDS = {
  machine: { type: 'confidential', grant_types: ['client_credentials'], scopes: [MACHINE_SCOPE] },
  public: { type: 'public', redirect_uris: [REDIRECT_URI], direct_auth: true },
  confidential: { type: 'confidential', redirect_uris: [REDIRECT_URI] },
};

/** One Workspace of our server, with its Environment. */
export class Tenant extends Provider {
  /**
   * @param {import('../system/server.js').Server} server
   * @param {import('../system/server.js').Workspace} workspace
   * @param {number} people
   */
  constructor(server, workspace, people) {
    const management = managementApi(`http://127.0.0.1:${server.port}`, workspace.api_key, workspace.environment_id);
    super(workspace.issuer, people, {
      register: (kind, alg) =>
        management.createClient({
          ...CLIENT_FIELDS[kind],
          access_token_alg: alg,
          id_token_alg: alg,
          access_token_ttl: 3600,
        }),
      logIn: (connection, browser, url, email) => this.fillInHostedLogin(connection, browser, url, email),
    });
    this.server = server;
    this.workspace = workspace;
    this.management = management;
    this.managementPath = `/management/v1${management.environmentPath}`;
    this.apiKeyHeader = `authorization: Bearer ${workspace.api_key}\r\n`;
    /** How many addresses sign-ins and searches draw from. Seeding raises it. */
    this.users = people;
  }

  /** @type {import('./provider.js').Driver['logIn']} */
  async fillInHostedLogin(connection, browser, url, email) {
    const mailed = await this.server.mail.expect(email);
    const codePage = await browser.submit(connection, await browser.visit(connection, url), 'email', email);
    return browser.submit(connection, codePage.expect(200), 'code', await mailed.code);
  }

  /** @param {Record<string, string>} limits */
  tighten(limits) {
    return this.management.request('PATCH', this.management.environmentPath, { rate_limits: limits });
  }
}
