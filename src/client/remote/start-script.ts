/** The shell script that finds covey and Node on a remote host and then execs the bridge. */
import { stringifyJson } from '../../base/schema.ts';
import { quoteShellArg } from '../../base/text.ts';
import type { BridgeRequest } from '../../protocol/bridge.ts';
import { BridgeRequestSchema } from '../../protocol/bridge-format.ts';
import { MINIMUM_NODE_MAJOR } from '../../protocol/version.ts';

export const EXIT_NO_COVEY = 96;
export const EXIT_NO_NODE = 97;

/**
 * The directories used by installers and version managers. They are searched before the user's shell start-up files are
 * run.
 */
const COMMON_BIN_DIRECTORIES = [
  '~/.local/bin ~/bin ~/.npm-global/bin ~/.volta/bin ~/.bun/bin ~/.nix-profile/bin',
  '~/.local/share/pnpm/bin ~/.local/share/pnpm ~/Library/pnpm/bin ~/Library/pnpm',
  '~/.nvm/versions/node/*/bin ~/.local/share/fnm/node-versions/*/installation/bin',
  '~/.local/share/mise/installs/node/*/bin ~/.asdf/installs/nodejs/*/bin',
  '/usr/local/bin /opt/homebrew/bin /home/linuxbrew/.linuxbrew/bin',
].join(' ');

/**
 * One compound command, so that the shell has read all of it before the bridge takes over standard input. The login
 * shell's PATH is tried first and then last, because it may have covey but an older Node.
 */
export const buildStartScript = (request: BridgeRequest): string => `{
is_supported_node() {
  node_version=$("$1" -v 2>/dev/null </dev/null)
  node_version=\${node_version#v}
  [ "\${node_version%%.*}" -ge ${MINIMUM_NODE_MAJOR} ] 2>/dev/null
}
check_requirements() {
  command -v covey >/dev/null || return ${EXIT_NO_COVEY}
  is_supported_node node || return ${EXIT_NO_NODE}
}
if ! check_requirements; then
  for directory in ${COMMON_BIN_DIRECTORIES}; do
    [ -x "$directory/covey" ] && PATH=$PATH:$directory
    is_supported_node "$directory/node" && PATH=$directory:$PATH
  done
  searched_path=$PATH
  check_requirements || PATH=$("\${SHELL:-sh}" -ilc 'echo; env' 2>/dev/null </dev/null | sed -n 's/^PATH=//p' | tail -n 1):$PATH
  PATH=\${PATH#:}
  check_requirements || PATH=$searched_path:$PATH
  check_requirements || exit
fi
export PATH
exec covey bridge ${quoteShellArg(stringifyJson(BridgeRequestSchema, request))}
}
`;
