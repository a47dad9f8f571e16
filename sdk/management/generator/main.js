// Rewrites src/generated from the OpenAPI document.
import { writeFile } from 'node:fs/promises';
import { generate, GENERATED_DIR, readDocument } from './generate.js';

for (const [name, source] of Object.entries(await generate(await readDocument()))) {
  await writeFile(new URL(name, GENERATED_DIR), source);
}
