/**
 * Triggers that each undo one of the server's guards, to show that the verdict notices.
 * @type {Record<string, { when: string, does: string }>}
 */
export const SABOTAGE = {
  idempotency: {
    when: 'AFTER INSERT ON idempotency_records',
    does: 'DELETE FROM idempotency_records WHERE id = NEW.id',
  },
  durability: { when: 'AFTER INSERT ON clients', does: "DELETE FROM clients WHERE id = NEW.id AND name ~ '[05]$'" },
  'single-use': { when: 'BEFORE UPDATE ON challenges', does: 'NEW.outcome = NULL' },
  limits: { when: 'BEFORE UPDATE ON counters', does: 'NEW.count = 1' },
  'refresh-grace': { when: 'BEFORE UPDATE ON grants', does: 'NEW.previous_serial = NULL' },
};

/**
 * @param {import('../support/postgres.js').Postgres} postgres
 * @param {string} guard
 */
export async function sabotage(postgres, guard) {
  const { when, does } = SABOTAGE[guard];
  await postgres.query(`
    CREATE FUNCTION "${guard}"() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${does}; RETURN NEW; END $$;
    CREATE TRIGGER "${guard}" ${when} FOR EACH ROW EXECUTE FUNCTION "${guard}"()`);
}
