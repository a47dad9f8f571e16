import assert from 'node:assert/strict';
import { describe, before, test } from 'node:test';
import { faults, uniqueEmail } from '@auth-platform/testkit';
import { ANY_REQUEST, connect, failureOf, newClient, useServer } from './support.js';

const server = useServer();
const idsOf = (items) => items.map(({ id }) => id);

test('a user is created, changed, found and deleted', async () => {
  const { users } = connect(server).environment;
  const email = uniqueEmail().replace('@', '+a&b@');
  const user = await users.create({ email, name: '山田', metadata: { plan: 'pro' } });
  const changed = await users.update(user.id, { name: null, disabled: undefined });
  assert.deepEqual([user.name, changed.name, changed.metadata], ['山田', null, { plan: 'pro' }]);
  assert.deepEqual(await users.list({ email, cursor: undefined }), { data: [changed], next_cursor: null });
  assert.deepEqual(await users.sessions.list(user.id).toArray(), []);
  assert.equal(await users.delete(user.id), undefined);
  await failureOf(users.get(user.id), { code: 'not_found' });
});

test('nested resources and actions take their ids in order, and no empty body', async () => {
  const { clients, signingKeys } = connect(server).environment;
  const client = await clients.create(newClient());
  const [oldSecret] = await clients.secrets.list(client.id).toArray();
  const newSecret = await clients.secrets.create(client.id);
  await clients.secrets.delete(client.id, oldSecret.id);
  assert.deepEqual(idsOf(await clients.secrets.list(client.id).toArray()), [newSecret.id]);

  const [active] = (await signingKeys.rotate()).data;
  assert.equal((await signingKeys.revoke(active.id)).status, 'revoked');
});

test('a request id finds its audit event, and a Date is a filter', async () => {
  const { management } = connect(server);
  const { requestId, headers } = await management.workspace.update({ name: 'Renamed' }).withResponse();
  assert.equal(headers.get('x-request-id'), requestId);
  const since = (offsetMs) =>
    management.auditEvents.list({ request_id: requestId, since: new Date(Date.now() + offsetMs) }).toArray();
  assert.equal((await since(-3_600_000))[0].type, 'workspace.updated');
  assert.deepEqual(await since(3_600_000), []);
});

describe('a list of seven, three to a page', () => {
  const query = { email_prefix: 'paged', limit: 3 };
  const list = (...args) => connect(server).environment.users.list(...args);
  let expectedIds;
  before(async () => {
    for (let index = 0; index < 7; index++) {
      await server.management.createUser({ email: `paged${index}@example.com` });
      await server.management.createUser({ email: `other${index}@example.com` });
    }
    expectedIds = idsOf(
      await server.management.listAll(`${server.management.environmentPath}/users?email_prefix=paged`),
    );
    assert.equal(expectedIds.length, 7);
  });

  test('yields each item once, with its first filters, through a failing page', async () => {
    const changing = { ...query };
    const ids = [];
    for await (const { id } of list(changing)) {
      if (ids.push(id) === 1) server.proxy.inject(ANY_REQUEST, faults.badGateway, 2);
      changing.email_prefix = 'other';
    }
    assert.deepEqual(ids, expectedIds);
    assert.equal(server.proxy.requests().length, 5);
  });

  test('gives its pages, and resumes from a cursor', async () => {
    const pages = [];
    for await (const page of list(query).pages()) pages.push(page);
    assert.deepEqual(
      pages.map(({ data }) => data.length),
      [3, 3, 1],
    );
    assert.deepEqual(idsOf(await list({ ...query, cursor: pages[0].next_cursor }).toArray()), expectedIds.slice(3));
  });

  test('requests only the pages that are used', async () => {
    list(query);
    const users = list(query);
    assert.equal((await users).data.length, 3);
    for await (const { id } of users) if (id === expectedIds[2]) break;
    assert.equal(server.proxy.requests().length, 1);
  });

  test('throws when a later page is refused, and when its signal aborts', async () => {
    server.proxy.inject(({ url }) => url.includes('cursor='), faults.problem(401, 'unauthorized'), 1);
    await failureOf(list(query).toArray(), { code: 'unauthorized' });

    const controller = new AbortController();
    const pages = list(query, { signal: controller.signal }).pages();
    await pages.next();
    controller.abort();
    await assert.rejects(pages.next(), { name: 'AbortError' });
  });
});
