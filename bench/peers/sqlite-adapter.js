/** @typedef {import('oidc-provider').AdapterPayload} Payload */

/**
 * Storage for oidc-provider. The writes of one event-loop turn share a commit, and none is reported done before it.
 * @param {import('node:sqlite').DatabaseSync} database
 * @returns {import('oidc-provider').AdapterFactory}
 */
export function sqliteAdapter(database) {
  /** @type {Promise<void> | undefined} */
  let commit;

  /**
   * @param {import('node:sqlite').StatementSync} statement
   * @param {import('node:sqlite').SQLInputValue[]} values
   */
  function write(statement, ...values) {
    if (!commit) {
      database.exec('BEGIN IMMEDIATE');
      commit = new Promise((resolve) =>
        setImmediate(() => {
          commit = undefined;
          database.exec('COMMIT');
          resolve();
        }),
      );
    }
    statement.run(...values);
    return commit;
  }

  return (model) => {
    const table = `"${model}"`;
    database.exec(`
      CREATE TABLE IF NOT EXISTS ${table} (id TEXT PRIMARY KEY, payload TEXT, grant_id TEXT, uid TEXT, consumed INTEGER);
      CREATE INDEX IF NOT EXISTS "${model}_by_grant" ON ${table} (grant_id) WHERE grant_id IS NOT NULL;
      CREATE INDEX IF NOT EXISTS "${model}_by_uid" ON ${table} (uid) WHERE uid IS NOT NULL;
    `);
    const upsert = database.prepare(
      `INSERT INTO ${table} VALUES (?, ?, ?, ?, NULL) ON CONFLICT (id) DO UPDATE SET payload = excluded.payload`,
    );
    const consume = database.prepare(`UPDATE ${table} SET consumed = unixepoch() WHERE id = ?`);

    /** @param {string} column */
    function finder(column) {
      const select = database.prepare(`SELECT payload, consumed FROM ${table} WHERE ${column} = ?`);
      return async (/** @type {string} */ value) => {
        const row = select.get(value);
        if (!row) return undefined;
        /** @type {Payload} */
        const payload = JSON.parse(String(row.payload));
        if (row.consumed) payload.consumed = row.consumed;
        return payload;
      };
    }

    /** @param {string} column */
    function remover(column) {
      const remove = database.prepare(`DELETE FROM ${table} WHERE ${column} = ?`);
      return (/** @type {string} */ value) => write(remove, value);
    }

    return {
      upsert: (id, payload) => write(upsert, id, JSON.stringify(payload), payload.grantId ?? null, payload.uid ?? null),
      consume: (id) => write(consume, id),
      find: finder('id'),
      findByUid: finder('uid'),
      findByUserCode: finder("payload ->> 'userCode'"),
      destroy: remover('id'),
      revokeByGrantId: remover('grant_id'),
    };
  };
}
