import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { getErrorMessage } from '../../base/text.ts';
import { parseToml } from '../../base/toml.ts';
import { ApiError } from '../../protocol/errors.ts';
import { EVENT_NAMES } from '../../protocol/events.ts';
import { PluginCommonFields, type PluginInfo } from '../../protocol/methods/plugin.ts';
import { HERDR_VERSION } from '../../protocol/version.ts';
import { readTextIfPresent } from '../fs/files.ts';

export const MANIFEST_NAME = 'herdr-plugin.toml';
const HIGH_FREQUENCY_EVENTS = ['pane.updated', 'layout.updated', 'workspace.metadata_updated'];
export const HOOKABLE_EVENTS: readonly string[] = EVENT_NAMES.filter((name) => !HIGH_FREQUENCY_EVENTS.includes(name));

// A plugin id is also used as a directory name.
export const PLUGIN_ID_PATTERN = /^(?!\.+$)[\w.:-]{1,120}$/;
const ManifestSchema = PluginCommonFields.extend({
  id: z.string().regex(PLUGIN_ID_PATTERN, 'must be letters, digits, ., :, _ or -'),
});

export const isPlatformSupported = ({ platforms }: { platforms?: readonly string[] }): boolean =>
  !platforms?.length || platforms.includes(process.platform === 'darwin' ? 'macos' : 'linux');

/** `path` is the plugin's directory or its manifest file. */
export function readPlugin(path: string): Omit<PluginInfo, 'enabled' | 'source'> {
  const plugin_root = basename(path) === MANIFEST_NAME ? dirname(path) : path;
  const manifest_path = join(plugin_root, MANIFEST_NAME);
  const text = readTextIfPresent(manifest_path);
  if (text === undefined) throw new ApiError('plugin_manifest_not_found', `${manifest_path} not found`);
  let manifest: z.output<typeof ManifestSchema>;
  try {
    manifest = parseToml(manifest_path, text, ManifestSchema);
  } catch (error) {
    throw new ApiError('invalid_plugin_manifest', getErrorMessage(error));
  }
  const { id: plugin_id, ...parts } = manifest;
  if (parts.min_herdr_version.replace(/^v/, '').localeCompare(HERDR_VERSION, 'en', { numeric: true }) > 0) {
    const message = `${plugin_id} needs Herdr ${parts.min_herdr_version}, and covey offers the API of ${HERDR_VERSION}`;
    throw new ApiError('plugin_requires_newer_herdr', message);
  }
  const warnings = [
    ...parts.events.filter(({ on }) => !HOOKABLE_EVENTS.includes(on)).map(({ on }) => `unknown event '${on}'`),
    ...(isPlatformSupported(parts) ? [] : ['it is not for this platform']),
  ];
  return { plugin_id, plugin_root, manifest_path, ...parts, warnings };
}
