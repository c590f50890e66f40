/** The hooks of tmux 3.3a. A hook is an array option whose items are commands. */

const AFTER_HOOKS =
  `bind-key capture-pane copy-mode display-message display-panes kill-pane list-buffers list-clients list-keys list-panes
  list-sessions list-windows load-buffer lock-server new-session new-window paste-buffer pipe-pane queue refresh-client
  rename-session rename-window resize-pane resize-window save-buffer select-layout select-pane select-window send-keys
  set-buffer set-environment set-hook set-option show-environment show-messages show-options split-window unbind-key`
    .split(/\s+/)
    .map((command) => `after-${command}`);
const SESSION_EVENT_HOOKS =
  `alert-activity alert-bell alert-silence client-active client-attached client-detached client-focus-in client-focus-out
  client-resized client-session-changed session-closed session-created session-renamed session-window-changed
  window-linked window-unlinked`.split(/\s+/);
const WINDOW_EVENT_HOOKS =
  `pane-died pane-exited pane-focus-in pane-focus-out pane-mode-changed pane-set-clipboard pane-title-changed
  window-layout-changed window-pane-changed window-renamed window-resized`.split(/\s+/);

export const HOOK_NAMES = new Set([...AFTER_HOOKS, ...SESSION_EVENT_HOOKS, ...WINDOW_EVENT_HOOKS]);

/** covey never runs these, so setting one is refused. */
export const UNSUPPORTED_HOOK =
  /^(alert-.*|client-active|.*-focus-.*|pane-(mode|set|title)-.*|after-(copy-mode|display-panes|list-keys|lock-server|queue))$/;

export const findHookLevel = (name: string): 'session' | 'window' | undefined =>
  HOOK_NAMES.has(name) ? (WINDOW_EVENT_HOOKS.includes(name) ? 'window' : 'session') : undefined;
