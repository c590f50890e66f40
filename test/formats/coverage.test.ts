/** Every key of every schema occurs in some release's fixtures, so the round trips leave none untested. */

import { expect, test, vi } from 'vitest';
import { throwProblem } from '../../src/base/schema.ts';
import { RegistrySchema } from '../../src/host/plugins/registry-format.ts';
import { FlagsSchema, LineSchema } from '../../src/queue/formats.ts';
import { PromptCheckpointSchema } from '../../src/server/agents/prompt.ts';
import { StartCheckpointSchema } from '../../src/server/agents/start.ts';
import { SubscriptionFileSchema } from '../../src/server/alerts/push/subscriptions.ts';
import { StateSchema as CheckpointStateSchema } from '../../src/server/checkpoints/state.ts';
import { IndexSchema } from '../../src/server/conversation/archive-format.ts';
import { FEATURES } from '../../src/server/features.ts';
import { AuditLineSchema } from '../../src/server/guard/audit-format.ts';
import { HolderStateSchema, PtyHandleSchema } from '../../src/server/lifecycle/holder.ts';
import { LayoutSchema } from '../../src/server/persistence/layout-file.ts';
import { findRecordType, RECORD_TYPES } from '../../src/server/persistence/record-types.ts';
import { collectFields } from '../../src/server/session/feature.ts';
import { SectionHeaderSchema } from '../../src/terminal/snapshot-format.ts';
import { BuffersSchema, StateSchema } from '../../src/tmux/formats.ts';
import { openFixture, parseLines, RELEASES, splitSections } from './fixtures.ts';

/** No release writes these keys. A key added since the last release is listed until the next release has fixtures. */
const UNWRITTEN_KEYS = [
  'reboot/pane.restoredFrom',
  'crash/pane.minHistoryLines',
  'crash/pane.isLineEdited',
  'crash/pane.agentGroupId',
  'crash/pane.suspension',
  'crash/pane.unconfirmedPlan',
  'crash/pane.exactArgs',
  'crash/pane.firstPrompt',
  'crash/pane.isAgentDriven',
  'crash/pane.agentJobPids',
  'crash/pane.resumeToken',
  'crash/pane.resumeReports',
  'crash/pane.isBlockNotified',
  'crash/pane.activeNoticeIds',
  'crash/pane.pendingMessage',
  'reboot/pane.webLink',
  'reboot/pane.turn',
  'reboot/workspace.envFiles',
  'reboot/workspace.capturedNames',
  'crash/session.popupTitle',
  'crash/session.shownScratchId',
  'crash/pane.isSynchronized',
  'crash/notice/',
  'crash/push/',
  'crash/event-wait/',
  'reboot/pane.limit',
  'reboot/pane.continueAttempts',
  'crash/pane.transcript',
  'crash/pane.submission',
  'crash/pane.screenConversation',
  'crash/pane.turnStartMs',
  'crash/pane.turnEnding',
  'crash/pane.reportedUsage',
  'conversation index',
  'push subscriptions',
  'crash/web-push/',
  'crash/screen-turn/',
  'crash/pane.status.span.hasLostOutput',
  'reboot/pane.comeback.agent.unset',
  'screen.state.evicted',
  'reboot/session.durableNotes',
  'crash/tab.sizePinned',
  ...['hiddenEnv', 'markedPane', 'configFiles', 'messages', 'observed'].map((key) => `tmux state.${key}`),
  ...['activations', 'preset', 'previousLayout', 'pinnedTab'].map((key) => `tmux state.windows.${key}`),
  'tmux state.sessions.hiddenEnv',
  'tmux state.panes.startDirectory',
  'tmux state.panes.synchronized',
  'tmux buffers.createdMs',
  'tmux buffers.named',
  'screen.state.commands',
  'screen.state.commands.e',
  'screen.state.commands.p',
  'screen.state.commands.s',
  'screen.state.shellMarks',
  'checkpoint state',
  // `queue add` has no flag for either.
  'queue journal.task.item',
  'queue journal.task.confidence',
  // Added after 0.1.0.
  'queue journal.type',
  'queue journal.id',
  'queue journal.fingerprint',
  'queue journal.type',
  'queue journal.id',
  'queue journal.step',
  'queue journal.blocked',
  'queue journal.truncated',
  'queue journal.commit',
  'queue journal.fingerprint',
];

const fixtures = RELEASES.map(openFixture);
const collectFromFixtures = (select) => fixtures.flatMap(select);
const storedRecords = collectFromFixtures(({ stateChanges }) => stateChanges.flatMap(Object.entries)).filter(
  ([, value]) => value,
);
const findRecords = (prefix) => storedRecords.filter(([name]) => name.startsWith(prefix)).map(([, value]) => value);
const findNotes = (prefix) =>
  collectFromFixtures((fixture) => fixture.findNotes(prefix)).map(({ value }) => JSON.parse(value));
const readQueueFiles = (file) =>
  collectFromFixtures(({ expected, readText }) =>
    Object.keys(expected.queues).flatMap((name) => parseLines(readText(`queue/.covey-queue/${name}/${file}`))),
  );

/** Lists each format as its name, its schema and the stored values that the schema decodes. */
function listFormats() {
  const fieldFormats = Object.entries(collectFields(FEATURES)).flatMap(([owner, fields]) =>
    fields.map(({ lifetime, key, schema }) => {
      const records = findRecords(`${lifetime}/${owner === 'tab' ? 'workspace' : owner}`);
      const owners = owner === 'tab' ? records.flatMap(({ tabs }) => tabs) : records;
      return [`${lifetime}/${owner}.${key}`, schema, owners.map((stored) => stored[key])];
    }),
  );
  const recordFormats = RECORD_TYPES.map((type) => [
    type.name,
    type.schema,
    storedRecords.filter(([name]) => findRecordType(name) === type).map(([, value]) => value),
  ]);
  const sectionHeaders = collectFromFixtures(({ terminalIds, readScreen }) => terminalIds.map(readScreen))
    .flatMap(({ screen, history }) => splitSections(Buffer.concat([screen, history])))
    .map(({ header }) => header);
  const readVariables = (pattern) =>
    collectFromFixtures(({ holder }) => Object.entries(holder.environment))
      .filter(([name]) => pattern.test(name))
      .map(([, json]) => JSON.parse(json));
  return [
    ...fieldFormats,
    ...recordFormats,
    ['prompt note', PromptCheckpointSchema, findRecords('crash/call/prompt').map(({ note }) => note)],
    ['start note', StartCheckpointSchema, findRecords('crash/call/start').map(({ note }) => note)],
    ['layout', LayoutSchema, collectFromFixtures(({ readJson }) => readJson('session/layout.json'))],
    ['screen', SectionHeaderSchema, sectionHeaders],
    ['holder', HolderStateSchema, readVariables(/^COVEY_HOLDING$/)],
    ['terminal handle', PtyHandleSchema, readVariables(/_term_/)],
    ['queue journal', LineSchema, readQueueFiles('journal.jsonl')],
    ['queue flags', FlagsSchema, readQueueFiles('flags.json')],
    ['audit log', AuditLineSchema, collectFromFixtures(({ readText }) => parseLines(readText('audit.jsonl')))],
    ['plugin registry', RegistrySchema, collectFromFixtures(({ readJson }) => readJson('plugins.json'))],
    ['conversation index', IndexSchema, []],
    ['push subscriptions', SubscriptionFileSchema, []],
    ['checkpoint state', CheckpointStateSchema, []],
    ['tmux state', StateSchema, findNotes('tmux:')],
    ['tmux buffers', BuffersSchema, findNotes('buffers-of-')],
  ];
}

test('every key of every schema occurs in the fixtures', () => {
  const formats = listFormats();
  const decodeSpies = new Map();
  const fieldPaths = new Map();
  const visitSchema = (schema, path) => {
    if (schema.fields && !decodeSpies.has(schema)) decodeSpies.set(schema, vi.spyOn(schema, 'decode'));
    for (const member of schema.members ?? []) visitSchema(member, path);
    for (const field of schema.fields ?? []) {
      if (!fieldPaths.has(field)) fieldPaths.set(field, `${path}.${field[0]}`);
      visitSchema(field[1], `${path}.${field[0]}`);
    }
  };
  for (const [name, schema] of formats) visitSchema(schema, name);
  expect(fieldPaths.size).toBeGreaterThan(250);

  const missingPaths = [];
  for (const [name, schema, values] of formats) {
    const presentValues = values.filter((value) => value !== undefined);
    if (presentValues.length === 0) missingPaths.push(name);
    for (const value of presentValues) schema.decode(value, name, throwProblem);
  }
  for (const [schema, { mock }] of decodeSpies) {
    const decodedValues = mock.calls.filter((_, index) => mock.results[index].type === 'return');
    for (const field of schema.fields)
      if (decodedValues.some(([stored]) => field[0] in stored)) fieldPaths.delete(field);
  }
  const hasWrittenParent = (path) => !missingPaths.some((parent) => path.startsWith(`${parent}.`));
  expect([...missingPaths, ...fieldPaths.values().filter(hasWrittenParent)].sort()).toEqual(UNWRITTEN_KEYS.toSorted());
});
