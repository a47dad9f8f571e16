import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram, uniqueEmail } from '@auth-platform/testkit';
import { command, commandResult, createDeployment, onPostgres } from './support/deployment.js';
import { assertRefused, outcome } from './support/expect.js';
import { ok } from './support/http.js';
import { startPostgres } from './support/postgres.js';
import { run } from './support/programs.js';
import { Scope } from './support/scope.js';

const scope = Scope.of({ after });
const deployments = {};

before(async () => {
  deployments.SQLite = await createDeployment(scope);
  deployments.PostgreSQL = await createDeployment(scope, onPostgres((await startPostgres(scope)).url()));
});

/** An id of the right form that names nothing. */
const unknown = (id) => id.replace(/_.{8}/, '_00000000');

for (const database of ['SQLite', 'PostgreSQL']) {
  test(`${database}: api-key create lets a Workspace that lost its key back in`, async () => {
    const { settings, workspace, startNode } = deployments[database];
    const node = await startNode();
    const [{ id }] = (await commandResult(['workspace', 'list'], settings)).data;
    const { api_key } = await commandResult(['api-key', 'create', '--workspace', id], settings);
    const renamed = await ok(node.manage('PATCH', '/workspace', { name: 'Recovered' }, { apiKey: api_key }));
    assert.equal(renamed.id, workspace.workspace_id);
    await assertRefused(command(['api-key', 'create', '--workspace', unknown(id)], settings), /workspace/i);
  });

  test(`${database}: environment set-limits loosens a limit on a running server, and takes it back`, async () => {
    const { settings, workspace, startNode } = deployments[database];
    const node = await startNode();
    const client = await node.createClient('public');
    const setLimits = (limits, id = workspace.environment_id) =>
      command(['environment', 'set-limits', '--environment', id, limits], settings);
    async function admittedUnder(limits) {
      assert.equal((await setLimits(limits)).status, 0);
      await sleep(1000);
      const email = uniqueEmail();
      const replies = await Promise.all(Array.from({ length: 10 }, () => node.startCode(client, email)));
      return replies.filter((reply) => outcome(reply) === '200').length;
    }
    assert.equal(await admittedUnder('otp_start_email=8/600'), 8);
    assert.equal(await admittedUnder(''), 5);
    await assertRefused(setLimits('no_such_rule=1/1'), /no_such_rule/);
    await assertRefused(setLimits('', unknown(workspace.environment_id)), /environment/i);
  });
}

test('secrets can come from files, but not from both places', async () => {
  const { settings, mail, startNode } = deployments.PostgreSQL;
  const [folder, fromFiles] = [await scope.folder(), {}];
  for (const name of ['AUTH_DATABASE_URL', 'AUTH_MASTER_KEY', 'AUTH_SMTP_URL']) {
    await writeFile(join(folder, name), `${settings[name]}\n`);
    Object.assign(fromFiles, { [name]: undefined, [`${name}_FILE`]: join(folder, name) });
  }
  const node = await startNode(fromFiles);
  assert.ok((await node.signIn(await node.createClient('public'), mail)).id_token);

  const list = (own) => command(['workspace', 'list'], { ...node.settings, ...own });
  await assertRefused(list({ AUTH_MASTER_KEY: settings.AUTH_MASTER_KEY }), /give only one/);
  await assertRefused(list({ AUTH_MASTER_KEY_FILE: join(folder, 'absent') }), /AUTH_MASTER_KEY_FILE.*absent/);
});

test("bash completes a command with the printed script, and other shells' scripts name it", async () => {
  const { stdout: script } = await command(['completions', 'bash']);
  const file = join(await scope.folder(), 'completions.bash');
  await writeFile(file, script);
  const complete = `source "$1"; [[ $(complete -p auth-platform) =~ -F.([^ ]+) ]]; COMP_WORDS=(auth-platform copy); COMP_CWORD=1
    "\${BASH_REMATCH[1]}" auth-platform copy auth-platform; echo "\${COMPREPLY[@]}"`;
  assert.equal((await run(findProgram('bash'), ['-c', complete, 'bash', file])).stdout, 'copy-to-postgres\n');
  for (const shell of ['zsh', 'fish']) assert.match((await command(['completions', shell])).stdout, /copy-to-postgres/);
});
