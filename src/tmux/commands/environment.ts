import { type Arguments, TmuxCommandError } from '../arguments.ts';
import type { Commands } from '../command.ts';
import { loadInheritedEnvironment } from '../launch.ts';
import type { Environment } from '../model.ts';
import { renderFormat } from '../render.ts';
import type { Server } from '../server.ts';
import { requireTarget, tryFindTarget } from '../targets.ts';

interface EnvironmentOwner {
  env: Environment;
  hiddenEnv?: Environment;
}

/** A `value` of undefined deletes the entry. A hidden variable is not passed to programs. */
export function setEnvironmentVariable(
  owner: EnvironmentOwner,
  name: string,
  value: string | null | undefined,
  isHidden = false,
): void {
  delete owner.env[name];
  delete owner.hiddenEnv?.[name];
  if (value === undefined) return;
  if (isHidden) owner.hiddenEnv = { ...owner.hiddenEnv, [name]: value };
  else owner.env[name] = value;
}

const selectOwner = (server: Server, args: Arguments): EnvironmentOwner =>
  args.has('g') ? server.state : requireTarget(server, args, 'session').window.session.state;

function formatVariable([name, value]: [string, string | null], isShellSyntax: boolean): string {
  if (!isShellSyntax) return value === null ? `-${name}\n` : `${name}=${value}\n`;
  return value === null ? `unset ${name};\n` : `${name}="${value.replace(/[$`"\\]/g, '\\$&')}"; export ${name};\n`;
}

export const environmentCommands: Commands = {
  'set-environment': {
    alias: 'setenv',
    flags: 'Fghrt:u',
    argCountRange: [1, 2],
    async run(server, args) {
      const [name, rawValue] = args.positionals as [string, string?];
      if (!name) throw new TmuxCommandError('empty variable name');
      if (name.includes('=')) throw new TmuxCommandError('variable name contains =');
      const owner = selectOwner(server, args);
      const removalFlag = ['u', 'r'].find((flag) => args.has(flag));
      if (removalFlag && rawValue !== undefined)
        throw new TmuxCommandError(`can't specify a value with -${removalFlag}`);
      if (!removalFlag && rawValue === undefined) throw new TmuxCommandError('no value specified');
      const value =
        rawValue && args.has('F')
          ? await renderFormat(server, rawValue, tryFindTarget(server, args.get('t'), 'session'))
          : rawValue;
      const isDeleted = removalFlag === 'u' && !(args.has('g') && name in process.env);
      setEnvironmentVariable(owner, name, isDeleted ? undefined : (value ?? null), args.has('h'));
    },
  },
  'show-environment': {
    alias: 'showenv',
    flags: 'ghst:',
    argCountRange: [0, 1],
    async run(server, args) {
      const [requestedName] = args.positionals;
      const { env, hiddenEnv = {} } = selectOwner(server, args);
      const entries = Object.entries({
        ...(args.has('g') && (await loadInheritedEnvironment())),
        ...env,
        ...hiddenEnv,
      }).filter(([name]) => name === (requestedName ?? name));
      if (requestedName !== undefined && entries.length === 0)
        throw new TmuxCommandError(`unknown variable: ${requestedName}`);
      const shownEntries = entries
        .filter(([name]) => Object.hasOwn(hiddenEnv, name) === args.has('h'))
        .sort(([a], [b]) => (a < b ? -1 : 1));
      server.print(shownEntries.map((entry) => formatVariable(entry, args.has('s'))).join(''));
    },
  },
};
