import { Api } from './api.js';
import { createDeployment, onPostgres } from './deployment.js';
import { startNginx } from './nginx.js';
import { stablePort } from './ports.js';
import { startPostgres } from './postgres.js';
import { startRelay } from './relay.js';

/**
 * Three nodes on PostgreSQL behind nginx, as the deployment guide sets them up.
 * @param {import('./scope.js').Scope} scope
 */
export async function startCluster(scope) {
  const [postgres, port] = [await startPostgres(scope), await stablePort()];
  const { mail, workspace, startNode } = await createDeployment(scope, {
    ...onPostgres(postgres.url()),
    AUTH_PUBLIC_URL: `https://127.0.0.1:${port}`,
    AUTH_TRUSTED_PROXIES: '127.0.0.1/32',
  });
  const mailPort = await startRelay(scope, mail.url);
  const own = { AUTH_SMTP_URL: mailPort.url };
  const nodes = [await startNode(own), await startNode(own), await startNode(own)];
  const nginx = await startNginx(scope, port, nodes);
  return { postgres, mail, mailPort, nodes, nginx, api: new Api(nginx.url, workspace, nginx.ca) };
}

/** @typedef {Awaited<ReturnType<typeof startCluster>>} Cluster */
