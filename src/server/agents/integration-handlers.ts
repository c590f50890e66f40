import { getCommandOutput } from '../../host/process/run.ts';
import { findExecutable } from '../../host/process/spawn.ts';
import type { FeatureHandlers } from '../services.ts';

/** Herdr's typed clients reject a reply with any other target. */
const HERDR_TARGETS =
  'pi omp claude codex copilot devin droid kimi opencode kilo hermes qodercli qwen cursor mastracode grok'.split(' ');
const STATUS_TIMEOUT_MS = 30_000;

export const integrationHandlers = {
  'integration.list': async (_, { session }) => {
    // The command line owns the agents' settings files.
    const output = await getCommandOutput([session.address.launcher, 'integration', 'status', '--json'], {
      timeoutMs: STATUS_TIMEOUT_MS,
    });
    const rows: { kind: string; status: string }[] = JSON.parse(output).integrations;
    const integrations = rows.flatMap(({ kind, status }) => {
      const manifest = session.settings.catalog.find(kind);
      if (!manifest || !HERDR_TARGETS.includes(kind)) return [];
      const command = manifest.command[0] ?? kind;
      const state = status === 'installed' ? 'current' : status === 'not installed' ? 'not_installed' : 'outdated';
      const available = Boolean(findExecutable(command, process.env.PATH));
      return { target: kind, label: manifest.title, command, available, state } as const;
    });
    return { type: 'integration_list', integrations };
  },
} satisfies FeatureHandlers;
