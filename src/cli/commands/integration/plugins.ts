/** Source code of the plugins that run inside agents. The plugins never wait for the server and never throw. */
import { dirname, join } from 'node:path';
import type { ExtensionHooks, PluginHooks } from '../../../detect/manifest/host-schema.ts';
import { INTEGRATION_MARKER } from './edits.ts';

const buildNotice = (kind: string): string =>
  `Written by \`${INTEGRATION_MARKER} install ${kind}\`; installing again replaces it.`;

const buildJavascriptSender = (kind: string): string => `// ${buildNotice(kind)}
import { connect } from 'node:net';

const { COVEY_SOCKET, COVEY_PANE_ID } = process.env;
let seq = 0;

function send(method, params) {
  if (!COVEY_SOCKET || !COVEY_PANE_ID) return;
  seq = Math.max(seq + 1, Date.now() * 1000);
  const from = { pane_id: COVEY_PANE_ID, source: 'covey:${kind}', agent: '${kind}', seq };
  const socket = connect(COVEY_SOCKET).on('error', () => {});
  socket.setTimeout(2000, () => socket.destroy());
  socket.resume().unref();
  socket.write(JSON.stringify({ id: 'hook', method, params: { ...from, ...params } }) + '\\n');
}
`;

/** Targets Pi's extension API, whose implementations differ in the names of three events. */
export const buildPiExtension = (kind: string, hooks: ExtensionHooks): string => `${buildJavascriptSender(kind)}
export default function (pi) {
  let running = false;
  // Sub-agents and print mode load extensions too, but have no interface.
  const on = (name, handle) =>
    pi.on(name, (event, ctx) => {
      try {
        if (ctx.hasUI) handle(event, { agent_session_id: ctx.sessionManager.getSessionId() });
      } catch {}
    });
  const report = (state, session, more) => send('pane.report_agent', { state, ...session, ...more });

  for (const name of ['session_start', 'session_switch']) on(name, (_, session) => send('pane.report_agent_session', session));
  on('agent_start', (_, session) => {
    running = true;
    report('working', session);
  });
  on('${hooks.turn_end_event}', (event, session) => {
    running = event.willContinue === true;
    if (!running) report('idle', session);
  });
  on('${hooks.dialog_start_event}', (event, session) => {
    if (running) report('blocked', session, event.toolName ? { reason: 'permission' } : { message: event.title });
  });
  on('${hooks.dialog_end_event}', (_, session) => {
    if (running) report('working', session);
  });
}
`;

/**
 * Targets OpenCode's plugin API. Sub-agents have separate sessions, and the state is `working` while any session is
 * busy.
 */
export const buildOpencodePlugin = (kind: string): string => `${buildJavascriptSender(kind)}
export const Covey = async () => {
  const children = new Set();
  const busy = new Set();
  const asking = new Map();
  let conversation;
  let last;

  function follow({ type, properties = {} }) {
    const { sessionID, info, status, id, requestID } = properties;
    if (/^session\\.(created|updated)$/.test(type) && info?.parentID) children.add(info.id);
    if (type === 'session.status' && status.type !== 'idle') {
      busy.add(sessionID);
      if (!children.has(sessionID) && conversation !== sessionID) {
        conversation = sessionID;
        send('pane.report_agent_session', { agent_session_id: conversation });
      }
    } else if (type === 'session.status' || type === 'session.idle') {
      busy.delete(sessionID);
      for (const [key, request] of asking) if (request.sessionID === sessionID) asking.delete(key);
    } else if (/^(permission|question)\\.asked$/.test(type)) asking.set(id, { sessionID, reason: type.split('.')[0] });
    else if (/^(permission|question)\\.(replied|rejected)$/.test(type)) asking.delete(requestID);
    else return;
    const [request] = asking.values();
    const state = request ? 'blocked' : busy.size > 0 ? 'working' : 'idle';
    if (state !== last) send('pane.report_agent', { state, reason: request?.reason });
    last = state;
  }

  return {
    async event({ event }) {
      try {
        follow(event);
      } catch {}
    },
  };
};

// Version 2 requires \`setup\`, but runs it in a service that all panes share, so its TUI plugin reports instead.
export default { id: 'covey', server: Covey, setup() {} };
`;

/**
 * Targets the TUI plugin API of OpenCode 2, whose data is reactive. The service sends the events of all its clients, so
 * only the displayed session and its sub-agents count.
 */
export const buildTuiPlugin = (kind: string): string => `${buildJavascriptSender(kind)}
import { createEffect, createRoot } from 'solid-js';

function readStatus({ data: { session }, ui }) {
  const route = ui.router.current();
  if (route.type !== 'session' || !session.get(route.sessionID)) return { state: 'idle' };
  const conversation = session.root(route.sessionID);
  const ids = [conversation, ...session.family(conversation)];
  const hasRequest = (requests) => ids.some((id) => requests.list(id)?.length > 0);
  const reason = hasRequest(session.permission) ? 'permission' : hasRequest(session.form) ? 'question' : undefined;
  const isRunning = ids.some((id) => session.status(id) === 'running');
  return { conversation, state: reason ? 'blocked' : isRunning ? 'working' : 'idle', reason };
}

export default {
  id: 'covey.tui',
  setup: (context) =>
    createRoot((dispose) => {
      let last = { state: 'idle' };
      createEffect(() => {
        try {
          const status = readStatus(context);
          const { conversation, state, reason } = status;
          if (conversation && conversation !== last.conversation) send('pane.report_agent_session', { agent_session_id: conversation });
          if (state !== last.state || reason !== last.reason) send('pane.report_agent', { state, reason });
          last = status;
        } catch {}
      });
      return dispose;
    }),
};
`;

const buildHermesManifest = (kind: string): string => `# ${buildNotice(kind)}
name: covey
version: "1"
description: Tells the covey pane what Hermes is doing
`;

export const buildHermesPlugin = (kind: string): string => `# ${buildNotice(kind)}
import json
import os
import socket
import threading
import time

children = set()


def send(params):
    try:
        with socket.socket(socket.AF_UNIX) as server:
            server.settimeout(2)
            server.connect(os.environ["COVEY_SOCKET"])
            server.sendall(json.dumps(params).encode() + b"\\n")
            server.recv(4096)
    except OSError:
        pass


def call(method, **params):
    params.update(pane_id=os.environ["COVEY_PANE_ID"], source="covey:${kind}", agent="${kind}", seq=str(time.time_ns()))
    threading.Thread(target=send, args=({"id": "hook", "method": method, "params": params},), daemon=True).start()


def reporter(state, **fixed):
    def hook(session_id=None, **_):
        if session_id not in children:
            call("pane.report_agent", state=state, **fixed)

    return hook


def turn_began(session_id=None, **_):
    if session_id not in children:
        call("pane.report_agent_session", agent_session_id=session_id or "")
        call("pane.report_agent", state="working")


def child_began(child_session_id=None, **_):
    if child_session_id:
        children.add(child_session_id)


def register(ctx):
    if not (os.environ.get("COVEY_SOCKET") and os.environ.get("COVEY_PANE_ID")):
        return
    ctx.register_hook("subagent_start", child_began)
    ctx.register_hook("pre_llm_call", turn_began)
    ctx.register_hook("pre_approval_request", reporter("blocked", reason="permission"))
    ctx.register_hook("post_approval_response", reporter("working"))
    ctx.register_hook("on_session_end", reporter("idle"))
`;

/** The files of the plugin that `integration` selects, as pairs of a path and its content. */
export function buildPluginFiles(
  kind: string,
  integration: ExtensionHooks | PluginHooks,
  path: string,
): [string, string][] {
  switch (integration.format) {
    case 'pi_extension':
      return [[path, buildPiExtension(kind, integration)]];
    case 'opencode_plugin': {
      const files: [string, string][] = [[path, buildOpencodePlugin(kind)]];
      if (integration.tui_path) files.push([join(dirname(path), integration.tui_path), buildTuiPlugin(kind)]);
      return files;
    }
    case 'hermes_plugin':
      return [
        [join(path, 'plugin.yaml'), buildHermesManifest(kind)],
        [join(path, '__init__.py'), buildHermesPlugin(kind)],
      ];
  }
}
