// oidc-provider on our paths, set up to be as fast as it can be: Clients in memory, accounts that need no
// look-up, tokens that need no session, and neither a request log nor rate limits.
import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { openDatabase } from './database.js';
import { sqliteAdapter } from './sqlite-adapter.js';

const RESOURCE = 'https://api.example.com';
const HOUR = 3600;
const MONTH = 30 * 24 * HOUR;

/** @type {{ port: number, file: string, scope: string, machineScope: string, clients: import('oidc-provider').ClientMetadata[] }} */
const { port, file, scope, machineScope, clients } = JSON.parse(process.argv[2]);

const keyPairs = [
  generateKeyPairSync('rsa', { modulusLength: 2048 }),
  generateKeyPairSync('ec', { namedCurve: 'P-256' }),
];

/** @param {import('oidc-provider').Client} client */
const isPublic = (client) => client.clientAuthMethod === 'none';

const provider = new Provider(`http://localhost:${port}`, {
  adapter: sqliteAdapter(openDatabase(file)),
  clients,
  jwks: { keys: keyPairs.map(({ privateKey }) => privateKey.export({ format: 'jwk' })) },
  routes: {
    authorization: '/oauth2/authorize',
    token: '/oauth2/token',
    userinfo: '/oauth2/userinfo',
    introspection: '/oauth2/introspect',
    jwks: '/.well-known/jwks.json',
  },
  claims: { email: ['email', 'email_verified'] },
  conformIdTokenClaims: false,
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: sub, email_verified: true }) }),
  issueRefreshToken: () => true,
  rotateRefreshToken: ({ oidc }) => oidc.client !== undefined && isPublic(oidc.client),
  expiresWithSession: () => false,
  ttl: {
    AccessToken: HOUR,
    ClientCredentials: HOUR,
    IdToken: HOUR,
    Interaction: HOUR,
    Grant: MONTH,
    RefreshToken: MONTH,
    Session: MONTH,
  },

  // Our Clients are the operator's own, so there is no consent screen.
  async loadExistingGrant({ oidc }) {
    const grant = new oidc.provider.Grant({ clientId: oidc.client?.clientId, accountId: oidc.session?.accountId });
    grant.addOIDCScope(scope);
    await grant.save();
    return grant;
  },

  features: {
    devInteractions: { enabled: false },
    clientCredentials: { enabled: true },
    introspection: { enabled: true, allowedPolicy: () => true },
    resourceIndicators: {
      enabled: true,
      // A resource makes the access token a JWT. Its UserInfo and introspection take only opaque ones, so the
      // confidential Client, whose tokens go there, has none.
      defaultResource: (_, client) =>
        isPublic(client) || client.grantTypeAllowed('client_credentials') ? RESOURCE : undefined,
      useGrantedResource: () => true,
      getResourceServerInfo: (_, __, client) => ({
        scope: machineScope,
        accessTokenFormat: 'jwt',
        jwt: { sign: { alg: /** @type {'ES256' | 'RS256'} */ (client.idTokenSignedResponseAlg) } },
      }),
    },
  },
});
provider.on('server_error', (_, error) => console.error(error));

const handle = provider.callback();
createServer(async (request, response) => {
  if (!request.url?.startsWith('/interaction/')) return handle(request, response);
  // Signing in only prepares sessions here, and is not measured: the hint is taken at its word.
  const { params } = await provider.interactionDetails(request, response);
  await provider.interactionFinished(request, response, { login: { accountId: String(params.login_hint) } });
}).listen(port, '127.0.0.1');
