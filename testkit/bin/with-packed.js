#!/usr/bin/env node
// Usage: with-packed COMMAND [ARGS...]
// Packs and installs the package in the current folder once, for every test file that COMMAND runs.
import { spawnSync } from 'node:child_process';
import { installPacked } from '../src/packed.js';

const [command, ...args] = process.argv.slice(2);
const { dir } = await installPacked(process.cwd());
const { status, error } = spawnSync(command, args, {
  stdio: 'inherit',
  env: { ...process.env, PACKED_INSTALL_DIR: dir },
});
if (error) throw error;
process.exitCode = status ?? 1;
