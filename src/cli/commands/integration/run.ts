import { lstatSync, rmSync } from 'node:fs';
import { getErrorMessage } from '../../../base/text.ts';
import type { Catalog } from '../../../detect/catalog.ts';
import { readTextIfPresent, writeFileAtomically } from '../../../host/fs/files.ts';
import { ApiError } from '../../../protocol/errors.ts';
import type { Invocation } from '../../invocation.ts';
import { printJson, printLine } from '../../output/print.ts';
import { loadCatalog } from '../manifest/load-catalog.ts';
import { buildIntegration, type Integration } from './build-integration.ts';
import { type Edit, INTEGRATION_MARKER } from './edits.ts';

type EditOperation = (edit: Edit, text: string | undefined) => string | undefined;

const installEdit: EditOperation = (edit, text) => edit.add(text);
const uninstallEdit: EditOperation = (edit, text) => (text === undefined ? undefined : edit.remove(text));

function listIntegrations(catalog: Catalog): [string, Integration][] {
  return catalog.manifests.flatMap((manifest): [string, Integration][] => {
    const integration = buildIntegration(manifest);
    return integration ? [[manifest.id, integration]] : [];
  });
}

function requireIntegration(catalog: Catalog, kind: string): [string, Integration] {
  const integrations = listIntegrations(catalog);
  const id = catalog.find(kind)?.id;
  const match = integrations.find(([name]) => name === id);
  if (match) return match;
  const hint = `there are integrations for ${integrations.map(([name]) => name).join(', ')}`;
  throw new ApiError('unsupported_agent_kind', `there is no integration for "${kind}"`, hint);
}

/** Returns the files that `operation` would change, with their new text. Throws before any file is written. */
function planChanges({ edits }: Integration, operation: EditOperation): { path: string; text: string | undefined }[] {
  return edits.flatMap((edit) => {
    try {
      const currentText = readTextIfPresent(edit.path);
      const text = operation(edit, currentText);
      return text === currentText ? [] : [{ path: edit.path, text }];
    } catch (error) {
      const message = `cannot change ${edit.path}: ${getErrorMessage(error).split('\n')[0]}`;
      throw new ApiError('integration_failed', message, 'nothing was written; fix the file and retry');
    }
  });
}

function getInstallStatus(integration: Integration): string {
  if (!integration.edits.some(({ path }) => readTextIfPresent(path)?.includes(INTEGRATION_MARKER)))
    return 'not installed';
  try {
    return planChanges(integration, installEdit).length === 0 ? 'installed' : 'outdated';
  } catch {
    return 'unreadable';
  }
}

function printStatus(integrations: [string, Integration][], json: boolean): void {
  const rows = integrations.map(([kind, integration]) => ({
    kind,
    status: getInstallStatus(integration),
    reports: integration.reports,
    path: integration.edits[0]?.path,
  }));
  if (json) printJson({ integrations: rows });
  else for (const { kind, status, reports, path } of rows) printLine(`${kind}: ${status} (${reports}; ${path})`);
}

export async function run({ command, values, json }: Invocation<{ kind?: string }>): Promise<void> {
  const catalog = loadCatalog();
  if (values.kind === undefined) return printStatus(listIntegrations(catalog), json);
  const [kind, integration] = requireIntegration(catalog, values.kind);
  if (command.name === 'integration status') return printStatus([[kind, integration]], json);
  const isInstall = command.name === 'integration install';
  const changes = planChanges(integration, isInstall ? installEdit : uninstallEdit);
  for (const { path, text } of changes) {
    // A symbolic link, such as one into a dotfiles repository, is overwritten so that its target does not retain the
    // hooks.
    if (text === undefined && !lstatSync(path).isSymbolicLink()) rmSync(path);
    else writeFileAtomically(path, text ?? (path.endsWith('.json') ? '{}\n' : ''));
  }
  printStatus([[kind, integration]], json);
  if (isInstall && changes.length > 0 && !json) {
    printLine(integration.nextStep ?? 'It takes effect when the agent next starts.');
  }
}
