/**
 * @param {number} value
 * @param {number} [decimals]
 */
export const figure = (value, decimals = 0) =>
  value.toLocaleString('en-US', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

/** @param {number} value */
export const ratio = (value) => `${figure(value, 2)}x`;

/** @param {number} fraction */
export const percent = (fraction) => `${figure(100 * fraction)}%`;

/** @param {boolean} met */
export const verdict = (met) => (met ? 'met' : 'missed');

/** @param {string} text */
export const progress = (text) => console.error(`[${process.uptime().toFixed(1).padStart(6)} s] ${text}`);

/**
 * Prints a Markdown table, unless it is empty. The first row's keys are the columns.
 * @param {string} title
 * @param {Record<string, string>[]} rows
 */
export function printTable(title, rows) {
  if (rows.length === 0) return;
  const columns = Object.keys(rows[0]);
  const widths = columns.map((column) => Math.max(4, column.length, ...rows.map((row) => row[column].length)));
  /** @param {string[]} cells */
  const line = (cells) =>
    `| ${cells.map((cell, index) => (index ? cell.padStart(widths[index]) : cell.padEnd(widths[0]))).join(' | ')} |`;
  const rule = widths.map((width, index) => (index ? ':'.padStart(width, '-') : '-'.repeat(width)));
  const body = rows.map((row) => columns.map((column) => row[column]));
  console.log(`\n### ${title}\n\n${[columns, rule, ...body].map(line).join('\n')}`);
}
