// Grows a database in bulk by copying rows that the server wrote itself, so a new column needs no change here.
import { countRows, idLiteral, sql } from '../system/sqlite.js';

export const ENVIRONMENTS = 1000;

const DAY_MS = 86_400_000;
const HISTORY_MS = 30 * DAY_MS;
const ALL_BYTES = `X'${Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)).toString('hex')}'`;
const BULK_MODE = `.output /dev/null
  PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1048576; PRAGMA temp_store = MEMORY;`;

/** @typedef {import('./tenant.js').Tenant} Tenant */

/**
 * A new id with the given time in its first six bytes.
 * @param {string} milliseconds an SQL expression
 */
function idAt(milliseconds) {
  const bytes = [40, 32, 24, 16, 8, 0].map(
    (shift) => `substr(${ALL_BYTES}, ((${milliseconds}) >> ${shift} & 255) + 1, 1)`,
  );
  return `CAST(${bytes.join(' || ')} || randomblob(10) AS BLOB)`;
}

/**
 * Inserts a copy of each `model` row that `source` yields, with some columns replaced.
 * @param {Tenant} tenant
 * @param {string} table
 * @param {Record<string, string>} replaced SQL expressions by column
 * @param {string} source
 */
async function copies({ server }, table, replaced, source) {
  const columns = await sql(server, `SELECT name FROM pragma_table_info('${table}');`);
  return `INSERT INTO ${table} SELECT ${columns.map(({ name }) => replaced[name] ?? `model.${name}`)} FROM ${source};`;
}

/**
 * Copies a table's rows until there is one per user, as `new`. A copy's id sorts next to its model's, so the
 * rows that the load uses end up scattered over the whole table, and not packed on a few cached pages.
 * @param {Tenant} tenant
 * @param {string} table
 * @param {number} users
 * @param {Record<string, string>} replaced
 * @param {string} [join]
 */
async function scatter(tenant, table, users, replaced, join = '') {
  const own = `${table} WHERE environment_id = ${idLiteral(tenant.workspace.environment_id)}`;
  const models = await countRows(tenant.server, own);
  if (models === 0) throw new Error(`there are no ${table} to copy`);
  return `
    CREATE TEMP TABLE model_${table} AS SELECT * FROM ${own};
    CREATE TEMP TABLE new_${table} AS
      SELECT CAST(substr(model.id, 1, 8) || randomblob(8) AS BLOB) AS id, model.rowid AS model_row, value AS number
      FROM generate_series(${tenant.people}, ${users - 1}) CROSS JOIN model_${table} AS model
      ON model.rowid = value % ${models} + 1 ORDER BY 1;
    ${await copies(tenant, table, { id: 'new.id', ...replaced }, `new_${table} AS new CROSS JOIN model_${table} AS model ON model.rowid = new.model_row ${join}`)}`;
}

/**
 * With the server stopped, brings a tenant whose people have signed in to `users` users. Each new one has a
 * session, a grant and a sign-in event from the last 30 days. Its Workspace gets Environments without keys.
 * @param {Tenant} tenant
 * @param {number} users
 */
export async function seed(tenant, users) {
  const environment = idLiteral(tenant.workspace.environment_id);
  const ofOwner = 'CROSS JOIN new_users AS owner ON owner.rowid = new.rowid';
  const email = "'user-' || new.number || '@example.com'";
  const eventTime = `${Date.now() - HISTORY_MS} + new.rowid * ${HISTORY_MS} / ${users}`;
  const signIn = `(SELECT * FROM audit_events WHERE environment_id = ${environment} AND kind = 'user.signed_in' LIMIT 1)`;

  const statements = [
    await scatter(tenant, 'users', users, { email, subject: "printf('user_%026d', new.rowid)" }),
    await scatter(tenant, 'sessions', users, { user_id: 'owner.id' }, ofOwner),
    await scatter(tenant, 'grants', users, { user_id: 'owner.id' }, ofOwner),
    `CREATE TEMP TABLE model_event AS SELECT * FROM ${signIn};`,
    await copies(
      tenant,
      'audit_events',
      { id: idAt(eventTime), request_id: idAt(eventTime), created_at: eventTime, user_id: 'new.id', email },
      'model_event AS model CROSS JOIN new_users AS new',
    ),
    await copies(
      tenant,
      'environments',
      { id: idAt('model.created_at + value'), placement: "'own'", name: "'Environment ' || value" },
      `environments AS model, generate_series(2, ${ENVIRONMENTS}) WHERE model.id = ${environment}`,
    ),
  ];
  await sql(tenant.server, `${BULK_MODE} BEGIN; ${statements.join('\n')} COMMIT; PRAGMA journal_mode = WAL;`);
  tenant.users = users;
}

export const EXPIRED_GRANTS = 'grants WHERE expires_at = 0';

/**
 * With the server stopped, gives the sweeper work: about one grant in eight, all over the table.
 * @param {Tenant} tenant
 */
export function expireGrants({ server, workspace }) {
  const chosen = `environment_id = ${idLiteral(workspace.environment_id)} AND substr(id, 16) < X'20'`;
  return sql(server, `${BULK_MODE} UPDATE grants SET expires_at = 0 WHERE ${chosen}; PRAGMA journal_mode = WAL;`);
}
