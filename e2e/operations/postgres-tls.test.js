import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { createAuthority } from './support/certificates.js';
import { command, createDeployment, onPostgres } from './support/deployment.js';
import { assertRefused, readiness } from './support/expect.js';
import { startPostgres } from './support/postgres.js';
import { Scope } from './support/scope.js';

const scope = Scope.of({ after });
const servers = {};
const authorities = {};

before(async () => {
  authorities.RIGHT = await createAuthority(scope);
  authorities.WRONG = await createAuthority(scope);
  const certificate = await authorities.RIGHT.issue('DNS:localhost');
  for (const [name, options] of Object.entries({ tls: { certificate }, plain: {} })) {
    const postgres = await startPostgres(scope, options);
    servers[name] = { postgres, ...(await createDeployment(scope, onPostgres(postgres.url()))) };
  }
});

/** The certificate names localhost, so 127.0.0.1 is the right server under a wrong name. */
const CASES = [
  { query: 'sslmode=disable', encrypted: false },
  { query: 'sslmode=allow', encrypted: true },
  { query: 'sslmode=allow', server: 'plain', encrypted: false },
  { query: '', encrypted: true },
  { query: 'sslmode=prefer', encrypted: true },
  { query: 'sslmode=prefer', server: 'plain', encrypted: false },
  { query: 'sslmode=require', host: '127.0.0.1', encrypted: true },
  { query: 'sslmode=require', server: 'plain', refused: /does not support TLS/ },
  { query: 'sslmode=require&sslrootcert=WRONG', refused: /UnknownIssuer/ },
  { query: 'sslmode=verify-ca&sslrootcert=RIGHT', host: '127.0.0.1', encrypted: true },
  { query: 'sslmode=verify-ca&sslrootcert=WRONG', refused: /UnknownIssuer/ },
  { query: 'sslmode=verify-ca', refused: /needs sslrootcert/ },
  { query: 'sslmode=verify-full&sslrootcert=RIGHT', encrypted: true },
  { query: 'sslmode=verify-full&sslrootcert=RIGHT', host: '127.0.0.1', refused: /not valid for name/ },
  { query: 'sslmode=verify-full&sslrootcert=RIGHT', server: 'plain', refused: /does not support TLS/ },
  { query: 'sslmode=verify-full&sslrootcert=WRONG', refused: /UnknownIssuer/ },
  { query: 'sslmode=verify-full', system: 'RIGHT', encrypted: true },
  { query: 'sslrootcert=system', system: 'RIGHT', encrypted: true },
  { query: 'sslrootcert=system', system: 'WRONG', refused: /UnknownIssuer/ },
  { query: 'sslmode=verify', refused: /sslmode must be/ },
];

for (const [index, { query, server = 'tls', host = 'localhost', system, encrypted, refused }] of CASES.entries()) {
  const result = refused ? 'is refused' : `connects ${encrypted ? 'with' : 'without'} TLS`;
  test(`?${query} to the ${server} server as ${host}${system ? `, system CA ${system},` : ''} ${result}`, async () => {
    const { postgres, settings, startNode } = servers[server];
    const parameters = query.replace(/RIGHT|WRONG/, (name) => authorities[name].file);
    const own = {
      AUTH_DATABASE_URL: `${postgres.url().replace('127.0.0.1', host)}?application_name=case${index}&${parameters}`,
      SSL_CERT_FILE: authorities[system]?.file,
    };
    if (refused) return assertRefused(command(['serve'], { ...settings, ...own, AUTH_LISTEN: '127.0.0.1:0' }), refused);

    const node = await startNode(own);
    await readiness(node, 200);
    const seen = `SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'case${index}'`;
    assert.deepEqual(await postgres.query(seen), [{ ssl: encrypted }]);
    await node.stop();
  });
}
