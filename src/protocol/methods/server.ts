import * as z from 'zod';
import { method, NoParams, Ok, reply } from '../method.ts';
import { Snapshot } from '../records.ts';

const Pong = reply('pong', {
  version: z.string().describe("The level of Herdr's API that is implemented."),
  protocol: z.int(),
  capabilities: z.object({
    live_handoff: z.boolean(),
    detached_server_daemon: z.boolean(),
    ssh_agent_registration: z.boolean().optional(),
  }),
  server: z.object({ name: z.string(), version: z.string(), wire: z.int(), pid: z.int(), session: z.string() }),
});
export type Pong = z.infer<typeof Pong>;

const manifests = z.array(
  z.object({
    agent: z.string(),
    source: z.string(),
    source_kind: z.string(),
    active_version: z.string().optional(),
    local_override_shadowing_remote: z.boolean(),
    warning: z.string().optional(),
  }),
);
const WindowTitleReply = reply('client_window_title', {
  changed: z.boolean(),
  reason: z.enum(['set', 'cleared', 'no_foreground_client']),
});

export const serverMethods = {
  hello: method({
    summary:
      'As the first request: keep the connection open for further requests, matched by id. A request with no id gets no reply.',
    effect: 'read',
    params: z.object({
      origin: z
        .enum(['person', 'script', 'agent'])
        .default('script')
        .describe('The kind of caller that uses the connection.'),
      build: z
        .object({ version: z.string().max(64), wire: z.int() })
        .optional()
        .describe("The client's covey version, so that an error can state which side is older."),
      silence_ms: z
        .int()
        .min(100)
        .optional()
        .describe('Disconnect if nothing arrives for this many milliseconds, and ignore later data.'),
      read_only: z.boolean().optional().describe('Reject calls that would change the session.'),
    }),
    result: Pong,
    cli: false,
  }),
  ping: method({ summary: 'Identify the server.', effect: 'read', params: NoParams, result: Pong, cli: false }),
  'session.snapshot': method({
    summary: 'Describe the whole session.',
    effect: 'read',
    versionIndependent: true,
    params: NoParams,
    result: reply('session_snapshot', { snapshot: Snapshot }),
    cli: { command: 'api snapshot' },
  }),
  'server.stop': method({
    summary: 'Stop the server and end every pane.',
    effect: 'write',
    versionIndependent: true,
    params: NoParams,
    result: Ok,
    cli: { prints: 'nothing' },
  }),
  'server.ssh_agent.register': method({
    summary: 'Make panes use an SSH agent for as long as this connection stays open.',
    effect: 'write',
    params: z.object({ socket_path: z.string().describe("The absolute path of the agent's socket.") }),
    result: Ok,
    cli: false,
  }),
  'server.reload_config': method({
    summary: 'Reload the config.',
    effect: 'write',
    params: NoParams,
    result: reply('config_reload', { status: z.enum(['applied', 'failed']), diagnostics: z.array(z.string()) }),
  }),
  'server.agent_manifests': method({
    summary: 'List the manifests in use.',
    effect: 'read',
    params: NoParams,
    result: reply('agent_manifest_status', { manifests }),
  }),
  'server.reload_agent_manifests': method({
    summary: 'Reload the manifests.',
    effect: 'write',
    params: NoParams,
    result: reply('agent_manifest_reload', { manifests }),
  }),
  'notification.show': method({
    summary: 'Notify the user.',
    effect: 'write',
    params: z.object({
      title: z.string(),
      body: z.string().optional(),
      sound: z.enum(['none', 'done', 'request']).optional(),
      position: z
        .enum(['top-left', 'top-right', 'bottom-left', 'bottom-right'])
        .optional()
        .describe('Has no effect: the desktop positions notifications.'),
    }),
    result: reply('notification_show', {
      shown: z.boolean(),
      reason: z.enum(['shown', 'disabled', 'rate_limited', 'no_foreground_client']),
    }),
    cli: { positional: ['title'] },
  }),
  'notification.test': method({
    summary: 'Send a test notification to the desktop and to every push channel, once each.',
    effect: 'write',
    params: NoParams,
    result: reply('notification_test', {
      channels: z.array(z.object({ channel: z.string(), sent: z.boolean(), problem: z.string().optional() })),
    }),
    cli: false,
  }),
  'client.window_title.set': method({
    summary: "Set the title of attached clients' terminals.",
    effect: 'write',
    params: z.object({ title: z.string() }),
    result: WindowTitleReply,
    cli: { command: 'terminal title set', positional: ['title...'] },
  }),
  'client.window_title.clear': method({
    summary: "Restore the default title of attached clients' terminals.",
    effect: 'write',
    params: NoParams,
    result: WindowTitleReply,
    cli: { command: 'terminal title clear' },
  }),
};
