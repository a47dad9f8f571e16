import { randomUUID } from 'node:crypto';
import { draw, LANES, makeMany } from '../load/drive.js';
import { emailOf } from './provider.js';
import { Tenant } from './tenant.js';

const PAGE_SIZE = 50;

/** @typedef {import('./sign-in.js').Operation} Operation */

/** @param {Tenant} tenant */
const newKey = (tenant) => `${tenant.apiKeyHeader}idempotency-key: ${randomUUID()}\r\n`;

/** @param {Tenant} tenant */
const noKey = (tenant) => tenant.apiKeyHeader;

/**
 * @param {Tenant} tenant
 * @param {import('../load/connection.js').Connection} connection
 * @param {number} index
 * @returns {Promise<string>}
 */
async function findUser(tenant, connection, index) {
  const email = emailOf(index);
  const reply = await connection.get(`${tenant.managementPath}/users?email=${email}`, tenant.apiKeyHeader);
  const { data } = reply.json();
  reply.check(data.length === 1 && data[0].email === email, 'the user with this address');
  return data[0].id;
}

/** @param {Tenant} tenant */
const userPaths = (tenant) =>
  tenant.fixture('user paths', async () => {
    await tenant.browsers();
    const ids = await makeMany(tenant.port, tenant.people, (connection, index) => findUser(tenant, connection, index));
    return ids.map((id) => `${tenant.managementPath}/users/${id}`);
  });

/** @type {(headers: typeof newKey) => Operation} */
const createUser = (headers) => async (tenant) => async (connection) => {
  const user = { email: `${randomUUID()}@example.com`, name: 'New user' };
  const reply = await connection.sendJson('POST', `${tenant.managementPath}/users`, user, headers(tenant));
  reply.check(reply.json(201).email === user.email, 'the new user');
};

/** @type {(headers: typeof newKey) => Operation} */
const updateUser = (headers) => async (tenant) => {
  const paths = await userPaths(tenant);
  return async (connection, lane) => {
    const name = randomUUID();
    const reply = await connection.sendJson('PATCH', paths[draw(lane, paths.length)], { name }, headers(tenant));
    reply.check(reply.json().name === name, 'the new name');
  };
};

/** @type {Operation} */
async function replay(tenant) {
  const paths = await userPaths(tenant);
  const change = { name: 'Replayed' };
  const writes = await tenant.fixture('keyed writes', () =>
    makeMany(tenant.port, paths.length, async (connection, index) => {
      const headers = newKey(tenant);
      return { headers, body: (await connection.sendJson('PATCH', paths[index], change, headers)).expect(200).body };
    }),
  );
  return async (connection, lane) => {
    const index = draw(lane, paths.length);
    const reply = await connection.sendJson('PATCH', paths[index], change, writes[index].headers);
    const replayed = reply.expect(200).header('idempotent-replayed') === 'true';
    reply.check(replayed && reply.body === writes[index].body, 'the stored reply');
  };
}

/** @type {Operation} */
async function search(tenant) {
  await tenant.browsers();
  return (connection, lane) => findUser(tenant, connection, draw(lane, tenant.users));
}

/**
 * Each lane pages through the users, and begins again at their end.
 * @type {Operation}
 */
async function list(tenant) {
  await tenant.browsers();
  const cursors = new Array(LANES).fill('');
  return async (connection, lane) => {
    const path = `${tenant.managementPath}/users?limit=${PAGE_SIZE}${cursors[lane]}`;
    const reply = await connection.get(path, tenant.apiKeyHeader);
    const { data, next_cursor } = reply.json();
    reply.check(next_cursor ? data.length === PAGE_SIZE : data.length > 0, 'a page of users');
    cursors[lane] = next_cursor ? `&cursor=${encodeURIComponent(next_cursor)}` : '';
  };
}

/** @type {Operation} */
async function rateLimited({ server, port }) {
  const spent = new Tenant(server, await server.createWorkspace(), 0);
  await spent.tighten({ token_client: '1/3600' });
  const clients = await spent.clients('machine', 'ES256');
  await makeMany(port, clients.length, (connection, index) => clients[index].askForMachineToken(connection));
  return async (connection, lane) => {
    const reply = await clients[draw(lane, clients.length)].askForMachineToken(connection);
    reply.check(reply.json(429).code === 'rate_limited' && reply.header('retry-after') === '3600', 'a rate limit');
  };
}

export const KEYED = ', Idempotency-Key';

/** Those that add users come last, so that the others run at the stated size. */
export const MANAGEMENT = {
  'list 50 users': list,
  'find a user by email': search,
  'a 429': rateLimited,
  'update a user': updateUser(noKey),
  'update a user, Idempotency-Key': updateUser(newKey),
  'replay of a keyed write': replay,
  'create a user': createUser(noKey),
  'create a user, Idempotency-Key': createUser(newKey),
};
