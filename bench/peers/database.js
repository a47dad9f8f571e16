import { DatabaseSync } from 'node:sqlite';

/**
 * As durable as ours, with the same cache and checkpoint distance.
 * @param {string} file
 */
export function openDatabase(file) {
  const database = new DatabaseSync(file);
  database.exec(`
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA cache_size = -8192;
    PRAGMA wal_autocheckpoint = 4096;
  `);
  return database;
}
