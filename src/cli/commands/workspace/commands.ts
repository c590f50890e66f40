import type { Declaration } from '../../command.ts';
import { reportMetadataPatch } from '../shared-options.ts';

export const workspaceCommands: Declaration[] = [
  {
    overrides: 'workspace create',
    options: {
      env_files: null,
      captured_env: null,
      env_file: { list: true, help: 'A file of NAME=VALUE lines. --env takes precedence.' },
    },
    load: ({ env_file }) => (env_file ? import('./env-file.ts') : undefined),
  },
  { overrides: 'workspace report-metadata', ...reportMetadataPatch },
];
