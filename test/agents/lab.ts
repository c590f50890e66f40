/** Runs real agents from test/lab against its scripted model, with no network except loopback. */
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { quoteShellArg } from '../../src/base/text.ts';
import { LAB_EXECUTABLE as LAB } from '../lab/lib/catalog.ts';
import { CACHE_DIRECTORY as AGENT_LAB_CACHE } from '../lab/lib/install.ts';
import { startSession } from '../support/session.ts';
import { LOOPBACK_ONLY, requireLabPrerequisites } from './prerequisites.ts';

export { AGENT_LAB_CACHE, LAB, LOOPBACK_ONLY };

/** Checks the prerequisites and installs the agents. Call it outside the network namespace. */
export async function prepareAgents(...kinds) {
  requireLabPrerequisites();
  for (const kind of kinds) {
    await promisify(execFile)(LAB, ['install', kind]).catch((error) => {
      throw new Error(`could not install agent ${kind} into ${AGENT_LAB_CACHE}:\n${error.stderr || error.message}`);
    });
  }
}

/**
 * Starts a session that has a git repository at `project`, and a `lab run` shim on PATH for each entry of `kinds`,
 * given as `{ kind: [flags for lab run] }`. In a flag, `~` is the scratch home. `command` renames a kind's shim.
 */
export async function startLabSession(kinds, { command = {}, files = {}, ...options } = {}) {
  await prepareAgents(...Object.keys(kinds));
  const shims = {};
  for (const [kind, flags] of Object.entries(kinds)) {
    const args = flags.map((flag) => quoteShellArg(flag).replace('~', `'"$HOME"'`)).join(' ');
    const labCommand = `AGENT_LAB_CACHE=${quoteShellArg(AGENT_LAB_CACHE)} exec ${quoteShellArg(LAB)} run ${kind} ${args} -- "$@"`;
    shims[`bin/${command[kind] ?? kind}`] = `#!/bin/sh\nPATH=$PATH:/usr/sbin:/sbin ${labCommand}\n`;
  }
  const session = await startSession({ ...options, files: { ...shims, ...files }, wrapper: LOOPBACK_ONLY });
  const project = join(session.home, 'project');
  mkdirSync(project);
  execFileSync('git', ['init', '-q', '-b', 'main'], { cwd: project, env: session.env });
  return { ...session, project };
}
