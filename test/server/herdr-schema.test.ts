import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { EVENT_NAMES } from '../../src/protocol/events.ts';
import { methods } from '../../src/protocol/methods.ts';
import { startMock } from '../support/agents.ts';
import { startSession } from '../support/session.ts';

const SCHEMA_PATH =
  process.env.HERDR_SCHEMA ?? resolve(import.meta.dirname, '../../../shared/compat/herdr-api.schema.json');
// These methods and events are checked by the tests of their features.
const EXCLUDED_NAMES = /^worktree\.|^server\.(stop|ssh_agent\.register)$|^pane\.edit_scrollback$/;

test.skipIf(!existsSync(SCHEMA_PATH))(
  "every reply and event matches Herdr's schema (needs herdr-api.schema.json)",
  async () => {
    const schema = JSON.parse(readFileSync(SCHEMA_PATH, 'utf8'));
    const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, 'herdr');
    const expectSchemaMatch = (schemaName, value) => {
      const validate = ajv.getSchema(`herdr#/schemas/${schemaName}`);
      const causes = validate(value)
        ? []
        : validate.errors.filter(
            ({ instancePath }) => instancePath.split('/').length > 2 && !instancePath.endsWith('/type'),
          );
      expect(validate.errors ? { value, causes } : 'valid').toBe('valid');
    };
    const session = await startSession();
    const listener = await session.connect();
    const events = [];
    listener.events.on((line) => events.push(line));
    const calledMethods = new Set();
    const call = async (method, params = {}, client = session) => {
      calledMethods.add(method);
      const result = await client.call(method, params);
      expectSchemaMatch('success_response', { id: '1', result });
      expect(methods[method].result.safeParse(result).error).toBeUndefined();
      return result;
    };

    const [pane_id, tab_id, workspace_id, source] = ['w1:p1', 'w1:t1', 'w1', 'test'];
    const plugin_id = 'example.waiting-log';
    const match = { type: 'substring', value: 'hello' };
    await call('events.subscribe', { subscriptions: EVENT_NAMES.map((type) => ({ type })) }, listener);
    await call('workspace.create', { label: 'one' });
    await call('events.subscribe', { subscriptions: [{ type: 'pane.output_matched', pane_id, match }] }, listener);
    await call('pane.split', { target_pane_id: pane_id, direction: 'right' });
    await call('tab.create', { workspace_id });
    const { target } = await startMock(session);
    const pane = { type: 'pane' };
    const repeatTwice = (method, params) => [
      [method, params],
      [method, params],
    ];
    const herdrMethods = schema.schemas.request.oneOf.map((entry) => entry.properties.method.const);
    const cursor = { row: 0, col: 0 };
    // A schema for protocol 20 lacks these methods; pane-text.test.ts checks their behaviour.
    const protocol22Steps = ['scroll', 'selection.read', 'copy_motion', 'link.resolve', 'link.activate', 'clear']
      .map((verb) => [
        `pane.${verb}`,
        { pane_id, offset_from_bottom: 0, anchor: cursor, cursor, motion: 'line_end', viewport_row: 0, col: 0 },
      ])
      .concat([['integration.list']])
      .filter(([method]) => herdrMethods.includes(method));
    const steps = [
      ...protocol22Steps,
      ...['ping', 'workspace.list', 'tab.list', 'pane.list', 'agent.list', 'pane.current', 'layout.export'].map(
        (name) => [name],
      ),
      ...[
        'server.reload_config',
        'server.agent_manifests',
        'server.reload_agent_manifests',
        'client.window_title.clear',
      ].map((name) => [name]),
      ...['get', 'focus', 'rename', 'move'].flatMap((verb) => [
        [`workspace.${verb}`, { workspace_id, label: 'name', insert_index: 2 }],
        [`tab.${verb}`, { tab_id, label: 'name', insert_index: 2 }],
      ]),
      ['workspace.move_block', { workspace_ids: [workspace_id], before_workspace_id: 'w2' }],
      ['workspace.report_metadata', { workspace_id, source, tokens: { a: 'b' } }],
      ...['get', 'focus', 'rename', 'layout', 'edges', 'process_info', 'read'].map((verb) => [
        `pane.${verb}`,
        { pane_id, label: 'name' },
      ]),
      ...['neighbor', 'focus_direction', 'resize', 'swap'].flatMap((verb) =>
        ['right', 'up'].map((direction) => [`pane.${verb}`, { pane_id, direction }]),
      ),
      ['pane.swap', { source_pane_id: pane_id, target_pane_id: pane_id }],
      ['pane.swap', { source_pane_id: pane_id, target_pane_id: target }],
      ...repeatTwice('pane.zoom', { pane_id, mode: 'on' }),
      ...repeatTwice('pane.zoom', { pane_id, mode: 'off' }),
      ['pane.zoom', { pane_id: target }],
      ['layout.set_split_ratio', { tab_id, path: [], ratio: 0.3 }],
      [
        'layout.apply',
        { workspace_id, root: { type: 'split', direction: 'down', ratio: 0.5, first: pane, second: pane } },
      ],
      ['pane.send_text', { pane_id, text: 'echo ' }],
      ['pane.send_input', { pane_id, text: 'hello' }],
      ['pane.send_keys', { pane_id, keys: ['enter'] }],
      ['pane.wait_for_output', { pane_id, match }],
      ['pane.report_metadata', { pane_id, source, title: 'a', state_labels: { idle: 'resting' }, tokens: { a: 'b' } }],
      ['pane.report_agent', { pane_id, source, agent: 'custom', state: 'working' }],
      ['pane.report_agent_session', { pane_id, source, agent: 'custom', agent_session_id: 'id' }],
      ['pane.release_agent', { pane_id, source, agent: 'custom' }],
      ['pane.clear_agent_authority', { pane_id }],
      ['agent.prompt', { target, text: 'hello', wait: {} }],
      ...['get', 'focus', 'rename', 'wait', 'read', 'explain', 'send_keys'].map((verb) => [
        `agent.${verb}`,
        { target, name: 'mock', keys: ['x'] },
      ]),
      ['events.wait', { match_event: { event: 'pane_agent_status_changed', pane_id: target, agent_status: 'done' } }],
      ['agent.start', { name: 'old', argv: ['cat'] }],
      ['plugin.link', { path: resolve(import.meta.dirname, '../../examples/plugins/waiting-log') }],
      ...['list', 'disable', 'enable', 'action.list'].map((verb) => [`plugin.${verb}`, { plugin_id }]),
      ['plugin.pane.open', { plugin_id, entrypoint: 'list' }],
      ['popup.close'],
      ['plugin.pane.open', { plugin_id, entrypoint: 'list', placement: 'tab', workspace_id: 'w2' }],
      ...['focus', 'close'].map((verb) => [`plugin.pane.${verb}`, { pane_id: 'w2:p3' }]),
      ['plugin.action.invoke', { action_id: 'show' }],
      ...['log.list', 'unlink'].map((verb) => [`plugin.${verb}`, { plugin_id }]),
      ['session.snapshot'],
      ['notification.show', { title: 'hello' }],
      ['client.window_title.set', { title: 'hello' }],
      ['pane.move', { pane_id, destination: { type: 'tab', tab_id, split: 'down' } }],
      ['pane.move', { pane_id, destination: { type: 'new_tab' } }],
      ['pane.move', { pane_id, destination: { type: 'new_workspace' } }],
      ['pane.send_input', { pane_id, text: 'exit', keys: ['enter'] }],
      ['pane.close', { pane_id: 'w1:p3' }],
      ['tab.close', { tab_id }],
      ['workspace.close', { workspace_id }],
    ];
    for (const [method, params] of steps) await call(method, params);
    if (herdrMethods.includes('pane.copy_search')) {
      const silentPaneId = await session.createPane({ command: ['cat'] });
      const params = { pane_id: silentPaneId, cursor, motion: 'line_end', query: 'a', direction: 'forward' };
      await call('pane.copy_search', { ...params, ...(await call('pane.copy_motion', params)) });
    }
    await expect.poll(() => events.map(({ event }) => event)).toContain('pane_exited');

    for (const line of events) expectSchemaMatch(line.event.includes('.') ? 'subscription_event' : 'event', line);
    expect(new Set(events.map(({ event }) => event)).size).toBe(
      EVENT_NAMES.filter((name) => !EXCLUDED_NAMES.test(name)).length + 1,
    );
    for (const method of herdrMethods.filter((name) => !calledMethods.has(name) && !EXCLUDED_NAMES.test(name))) {
      const error = await session.call(method).catch((callError) => callError);
      expect([method, error.code]).toEqual([method, 'feature_disabled']);
      expectSchemaMatch('error_response', { id: '1', error: error.toJSON() });
    }
  },
);
