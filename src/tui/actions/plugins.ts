import type { Row } from '../../protocol/frames.ts';
import { getRowText, sliceRow } from '../../screen/cells.ts';
import type { App } from '../app.ts';
import { createMutedSpan, createSpan } from '../draw/spans.ts';
import type { Choice } from '../overlays/picker.ts';

export function invokeAction(
  { connection, lastCopied }: App,
  action_id: string,
  invocation_source: string,
): Promise<unknown> {
  return connection.call('plugin.action.invoke', {
    action_id,
    context: { invocation_source, selected_text: lastCopied || undefined },
  });
}

export async function listPluginChoices(app: App): Promise<Choice[]> {
  const { connection, settings } = app;
  const { actions } = await connection.call('plugin.action.list', {}).catch(() => ({ actions: [] }));
  return actions.map(({ plugin_id, action_id, title, description }) => {
    const name = `${plugin_id}.${action_id}`;
    const actionBinding = settings.keys.bindings.find(
      (binding) => 'command' in binding && binding.command.command === name,
    );
    const annotation = actionBinding
      ? createSpan(settings.formatBinding(actionBinding), 'accent')
      : createMutedSpan('plugin');
    return {
      label: title,
      detail: description,
      alias: name,
      annotation,
      onSelect: () => invokeAction(app, name, 'palette'),
    };
  });
}

/** Returns the target of the OSC 8 hyperlink at column `x`, or else the plain-text URL at that column. */
export function findUrl(row: Row, x: number): string | undefined {
  const hyperlinkUrl = sliceRow(row, x, x + 1)[0]?.link;
  const textIndex = getRowText(sliceRow(row, 0, x + 1)).length - 1;
  const urlMatches = [...getRowText(row).matchAll(/\b[a-z][\w+.-]*:\/\/[^\s<>"']*[^\s<>"'.,;:)\]]/gi)];
  return (
    hyperlinkUrl ?? urlMatches.find(({ 0: url, index }) => index <= textIndex && textIndex < index + url.length)?.[0]
  );
}
