import * as z from 'zod';
import {
  Focus,
  Label,
  launchParams,
  memoryParams,
  method,
  Ok,
  reply,
  TabRef,
  TabSize,
  WorkspaceRef,
} from '../method.ts';
import { PaneInfo, TabInfo } from '../records.ts';

const TabReply = reply('tab_info', { tab: TabInfo });
const TabListReply = reply('tab_list', { tabs: z.array(TabInfo) });
const TabParams = z.object({ tab_id: TabRef });

export const tabMethods = {
  'tab.create': method({
    summary: 'Open a tab with one pane.',
    effect: 'write',
    opensPane: 'target-workspace',
    params: z.object({
      workspace_id: WorkspaceRef.optional(),
      ...launchParams,
      ...memoryParams,
      size: TabSize,
      label: Label.optional(),
      focus: Focus,
    }),
    result: reply('tab_created', { tab: TabInfo, root_pane: PaneInfo }),
    cli: { trailing: 'command' },
  }),
  'tab.list': method({
    summary: 'List tabs.',
    effect: 'read',
    params: z.object({ workspace_id: WorkspaceRef.optional() }),
    result: TabListReply,
  }),
  'tab.get': method({
    summary: 'Describe a tab.',
    effect: 'read',
    params: TabParams,
    result: TabReply,
    cli: { positional: ['tab_id'] },
  }),
  'tab.focus': method({
    summary: 'Show a tab.',
    effect: 'write',
    params: TabParams,
    result: TabReply,
    cli: { positional: ['tab_id'] },
  }),
  'tab.rename': method({
    summary: 'Set the label of a tab; a blank one removes it.',
    effect: 'write',
    params: TabParams.extend({ label: Label }),
    result: TabReply,
    cli: { positional: ['tab_id', 'label...'] },
  }),
  'tab.move': method({
    summary: 'Move a tab within its workspace.',
    effect: 'write',
    params: TabParams.extend({
      insert_index: z.int().min(0).describe('The zero-based insertion index in the current order.'),
    }),
    result: TabListReply,
    cli: { positional: ['tab_id', 'insert_index'] },
  }),
  'tab.close': method({
    summary: 'Close a tab and end its programs.',
    effect: 'write',
    params: TabParams,
    result: Ok,
    cli: { positional: ['tab_id'] },
  }),
};
