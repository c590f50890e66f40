/** Run as an agent's status line, whose input has meters that no transcript records. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { getNumber, getString, getValue, tryParseJson } from '../../../base/json.ts';
import type { Manifest } from '../../../detect/manifest/manifest.ts';
import { BUILT_IN_STATUS_LINES } from '../../../host/agents/built-in-manifests.precomputed.ts';
import { resolveConfigDirectory } from '../../../host/agents/config-directory.ts';
import { mayUserManifestSet } from '../../../host/agents/manifest-files.ts';
import { readTextIfPresent } from '../../../host/fs/files.ts';
import type { Usage } from '../../../protocol/conversation.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { printSync } from '../../output/print.ts';

type StatusLineManifest = Pick<Manifest, 'id' | 'status_line' | 'config_directory'>;

const LIMIT_NAMES = { five_hour: '5h', seven_day: '7d' };
/** The agent shows the status line only after this command has exited. */
const REPORT_TIMEOUT_MS = 300;

function parseUsage(input: unknown): Usage {
  const limits = Object.entries(LIMIT_NAMES).flatMap(([key, name]) => {
    const limit = getValue(input, 'rate_limits', key);
    const resetSeconds = getNumber(limit, 'resets_at');
    return limit
      ? { name, used_percent: getNumber(limit, 'used_percentage'), resets_at_ms: resetSeconds && resetSeconds * 1000 }
      : [];
  });
  const costUsd = getNumber(input, 'cost', 'total_cost_usd');
  return {
    model: getString(input, 'model', 'id'),
    context_window: getNumber(input, 'context_window', 'context_window_size'),
    cost_usd: costUsd && Number(costUsd.toFixed(6)),
    limits: limits.length > 0 ? limits : undefined,
  };
}

/** Returns the status line command that the agent would run without covey. The first file that sets one decides. */
function findUserCommand({ status_line, config_directory }: StatusLineManifest, input: unknown): string | undefined {
  const project = getString(input, 'workspace', 'project_dir') ?? process.cwd();
  return [
    ...(status_line?.project_files ?? []).map((path) => join(project, path)),
    join(resolveConfigDirectory(config_directory), status_line?.user_file ?? ''),
  ]
    .map((path) =>
      getString(tryParseJson(readTextIfPresent(path)?.replace(/^\ufeff/, '') ?? ''), 'statusLine', 'command'),
    )
    .find((command) => command !== undefined);
}

async function runUserCommand(command: string, inputText: string): Promise<number> {
  const child = spawn('/bin/sh', ['-c', command], { stdio: ['pipe', 'inherit', 'inherit'] });
  child.stdin.on('error', () => {}).end(inputText);
  const [exitCode] = await once(child, 'exit');
  return exitCode ?? 1;
}

export async function run(invocation: Invocation<{ kind: string; chain?: boolean }>): Promise<number> {
  const { kind, chain } = invocation.values;
  const manifests: StatusLineManifest[] = mayUserManifestSet('status_line')
    ? (await import('../manifest/load-catalog.ts')).loadCatalog().manifests
    : BUILT_IN_STATUS_LINES;
  const manifest = manifests.find(({ id, status_line }) => id === kind && status_line);
  if (!manifest) throw createUsageError(`the manifest of "${kind}" has no status_line`);
  const inputText = await text(process.stdin);
  const input = tryParseJson(inputText);
  const command = chain ? findUserCommand(manifest, input) : undefined;
  // A user's command may itself be this one.
  const userExit = command && !command.includes('--chain') ? runUserCommand(command, inputText) : 0;
  if (!chain) printSync(inputText);
  const { caller: pane_id } = invocation.server;
  const report = pane_id && invocation.call('pane.report_usage', { pane_id, usage: parseUsage(input) });
  // A stopped server must not delay or hide the user's status line.
  await Promise.race([report, once(AbortSignal.timeout(REPORT_TIMEOUT_MS), 'abort')]).catch(() => {});
  return userExit;
}
