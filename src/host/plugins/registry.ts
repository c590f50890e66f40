/** The registry of the user's plugins. It is stored in a file, so all sessions share it and no server is needed. */
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseJson, stringifyJson } from '../../base/schema.ts';
import { getErrorMessage } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import { PluginCommonFields, type PluginInfo } from '../../protocol/methods/plugin.ts';
import type { ParsedParams, Result } from '../../protocol/methods.ts';
import { readTextIfPresent, writeFileAtomically } from '../fs/files.ts';
import { getConfigDirectory, getPluginRegistryPath, getStateDirectory } from '../fs/paths.ts';
import { MANIFEST_NAME, PLUGIN_ID_PATTERN, readPlugin } from './manifest.ts';
import { REGISTRY_VERSION, type Registration, RegistrySchema } from './registry-format.ts';

function ensurePluginDirectory(parentDirectory: string, id: string): string {
  if (!PLUGIN_ID_PATTERN.test(id)) throw new ApiError('invalid_params', `plugin_id: "${id}" is not a valid plugin id`);
  mkdirSync(join(parentDirectory, id), { recursive: true, mode: 0o700 });
  return join(parentDirectory, id);
}
export const ensurePluginConfigDirectory = (id: string): string =>
  ensurePluginDirectory(join(getConfigDirectory(), 'plugins/config'), id);
export const ensurePluginStateDirectory = (id: string): string =>
  ensurePluginDirectory(join(getStateDirectory(), 'plugins'), id);

/** Throws if the registry file is unreadable, so that the file is never overwritten. */
function readRegistrations(): Registration[] {
  const text = readTextIfPresent(getPluginRegistryPath());
  try {
    return text === undefined
      ? []
      : parseJson(RegistrySchema, text.replace(/^\ufeff/, ''), getPluginRegistryPath()).plugins;
  } catch (error) {
    throw new ApiError('plugin_registry_unreadable', getErrorMessage(error));
  }
}

const writeRegistrations = (plugins: Registration[]): void =>
  writeFileAtomically(
    getPluginRegistryPath(),
    `${stringifyJson(RegistrySchema, { version: REGISTRY_VERSION, plugins }, 2)}\n`,
  );

/** A plugin with an invalid manifest is returned with the error in `warnings` and with no commands. */
function describePlugin({ id, root, enabled, source }: Registration): PluginInfo {
  try {
    return { ...readPlugin(root), plugin_id: id, enabled, source };
  } catch (error) {
    const emptyParts = PluginCommonFields.parse({ name: id, version: '', min_herdr_version: '' });
    return {
      ...emptyParts,
      plugin_id: id,
      plugin_root: root,
      manifest_path: join(root, MANIFEST_NAME),
      enabled,
      source,
      warnings: [getErrorMessage(error)],
    };
  }
}

export const readPlugins = (): PluginInfo[] => readRegistrations().map(describePlugin);

export const createPluginNotFoundError = (id: string): ApiError =>
  new ApiError('plugin_not_found', `plugin ${id} not found`, 'run `covey plugin list`');

function setPluginEnabled(id: string, enabled: boolean): PluginInfo {
  const registrations = readRegistrations();
  const entry = registrations.find((other) => other.id === id);
  if (!entry) throw createPluginNotFoundError(id);
  entry.enabled = enabled;
  writeRegistrations(registrations);
  return describePlugin(entry);
}

type RegistryMethod = `plugin.${'link' | 'unlink' | 'enable' | 'disable' | 'list'}`;

export const registryHandlers: { [Name in RegistryMethod]: (params: ParsedParams<Name>) => Result<Name> } = {
  'plugin.link': ({ path, enabled, source = { kind: 'local' } }) => {
    const { plugin_id: id, plugin_root: root } = readPlugin(resolve(path));
    const entry = { id, root, enabled, source };
    writeRegistrations([...readRegistrations().filter((other) => other.id !== id), entry]);
    return { type: 'plugin_linked', plugin: describePlugin(entry) };
  },
  'plugin.unlink': ({ plugin_id }) => {
    const registrations = readRegistrations();
    const removed = registrations.some(({ id }) => id === plugin_id);
    if (removed) writeRegistrations(registrations.filter(({ id }) => id !== plugin_id));
    return { type: 'plugin_unlinked', plugin_id, removed };
  },
  'plugin.enable': ({ plugin_id }) => ({ type: 'plugin_enabled', plugin: setPluginEnabled(plugin_id, true) }),
  'plugin.disable': ({ plugin_id }) => ({ type: 'plugin_disabled', plugin: setPluginEnabled(plugin_id, false) }),
  'plugin.list': ({ plugin_id }) => ({
    type: 'plugin_list',
    plugins: readPlugins().filter((plugin) => (plugin_id ?? plugin.plugin_id) === plugin.plugin_id),
  }),
};
