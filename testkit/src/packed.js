import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

const workspaceModules = fileURLToPath(new URL('../../node_modules', import.meta.url));

/**
 * @param {string} command
 * @param {string[]} args
 * @param {string} cwd
 */
async function run(command, args, cwd) {
  // An enclosing `npm run` exports its project and workspace, which would redirect this npm.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(local_prefix|workspaces?)$/i.test(name),
  );
  try {
    await promisify(execFile)(command, args, { cwd, env: Object.fromEntries(inherited) });
  } catch (cause) {
    const { stdout, stderr } = /** @type {{ stdout: string, stderr: string }} */ (cause);
    throw new Error(`${command} ${args.join(' ')} failed:\n${stdout}${stderr}`, { cause });
  }
}

/** @param {string} packageDir */
async function packAndInstall(packageDir) {
  const dir = await mkdtemp(join(tmpdir(), 'auth-platform-packed-'));
  process.on('exit', () => rmSync(dir, { recursive: true, force: true }));
  await run('npm', ['pack', '--pack-destination', dir], packageDir);
  const [tarball] = await readdir(dir);
  await writeFile(join(dir, 'package.json'), '{ "private": true, "type": "module" }');
  await writeFile(join(dir, 'load.js'), 'export default (specifier) => import(specifier);');
  await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', `./${tarball}`], dir);
  return dir;
}

/**
 * Packs a package and installs the tarball in a temporary project, as a user would get it.
 * Under `with-packed`, all test files share the one installation that it made.
 * @param {string} packageDir
 */
export async function installPacked(packageDir) {
  const dir = process.env.PACKED_INSTALL_DIR ?? (await packAndInstall(packageDir));
  /** @type {{ default: (specifier: string) => Promise<any> }} */
  const loader = await import(pathToFileURL(join(dir, 'load.js')).href);
  return { dir, import: loader.default };
}

/**
 * Compiles each `ts` block of an installed package's README as a module, and returns how many there were.
 * A block that starts with `// name.ts` gets that name, so that others can import it.
 * @param {string} installDir from `installPacked`
 * @param {string} packageName
 * @param {string[]} [alsoImported] other packages that the blocks need, lent by this workspace
 */
export async function typecheckReadme(installDir, packageName, alsoImported = []) {
  const readme = await readFile(join(installDir, 'node_modules', packageName, 'README.md'), 'utf8');
  const blocks = [...readme.matchAll(/^```ts\n(.*?)^```$/gms)].map((match) => match[1]);
  const project = await mkdtemp(join(installDir, 'readme-'));
  /** @param {string} path */
  async function prepared(path) {
    await mkdir(dirname(join(project, path)), { recursive: true });
    return join(project, path);
  }

  for (const [index, block] of blocks.entries()) {
    await writeFile(await prepared(/^\/\/ (\S+\.ts)\n/.exec(block)?.[1] ?? `block-${index + 1}.ts`), block);
  }
  for (const name of ['@types/node', ...alsoImported]) {
    // Beside the package, since its own declarations may import these too.
    const link = await prepared(join('..', 'node_modules', name));
    await symlink(join(workspaceModules, name), link, 'dir');
  }
  const compilerOptions = {
    target: 'ES2023',
    module: 'NodeNext',
    types: ['node'],
    strict: true,
    noEmit: true,
    skipLibCheck: true,
  };
  await writeFile(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  await run(join(workspaceModules, '.bin', 'tsc'), [], project);
  return blocks.length;
}
