/** The format of plugins.json. */
import * as s from '../../base/schema.ts';
import type { PluginSource } from '../../protocol/methods/plugin.ts';

export const REGISTRY_VERSION = 1;

export interface Registration {
  id: string;
  root: string;
  enabled: boolean;
  source: PluginSource;
}

type SourceKind = PluginSource['kind'];

const SourceKindSchema = s.transform<SourceKind | undefined, SourceKind>(
  s.optional(s.enumeration({ local: 'local', github: 'github' })),
  (kind) => kind ?? 'local',
  (kind) => kind,
);

const SourceSchema = s.object<PluginSource>({
  kind: ['kind', SourceKindSchema],
  owner: ['owner', s.optionalString],
  repo: ['repo', s.optionalString],
  subdir: ['subdir', s.optionalString],
  requested_ref: ['requested_ref', s.optionalString],
  resolved_commit: ['resolved_commit', s.optionalString],
  managed_path: ['managed_path', s.optionalString],
  installed_unix_ms: ['installed_unix_ms', s.optionalNumber],
});

const RegistrationSchema = s.object<Registration>({
  id: ['id', s.string],
  root: ['root', s.string],
  enabled: ['enabled', s.boolean],
  source: ['source', SourceSchema],
});

export const RegistrySchema = s.object<{ version: number; plugins: Registration[] }>({
  version: ['version', s.version(REGISTRY_VERSION)],
  plugins: ['plugins', s.array(RegistrationSchema)],
});
