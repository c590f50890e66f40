import { toSingleLine } from '../../../base/text.ts';
import type { Client } from '../../../client/client.ts';
import { chooseServer } from '../../../host/session/server-choice.ts';
import { listSessions } from '../../../host/session/sessions.ts';
import { getCondition } from '../../../protocol/attention.ts';
import { findCommand } from '../../args/find-command.ts';
import { getCommandOptions } from '../../args/parse.ts';
import { type Token, tokenize } from '../../args/tokens.ts';
import { GLOBAL_OPTIONS, getFlagName, getPositionalKey, type Options } from '../../command.ts';
import { Connector } from '../../connection.ts';
import type { Invocation } from '../../invocation.ts';
import { print } from '../../output/print.ts';
import { listSubcommands } from '../../reference/help.ts';

type Candidate = [completion: string, description?: string];

const SERVER_TIMEOUT_MS = 1000;

/** Functions that fetch candidates from the server, keyed by the suffix of an option's key. */
const SERVER_COMPLETERS: Record<string, (client: Client) => Promise<Candidate[]>> = {
  workspace_id: async (client) =>
    (await client.call('workspace.list', {})).workspaces.map(({ workspace_id, label }) => [workspace_id, label]),
  tab_id: async (client) => (await client.call('tab.list', {})).tabs.map(({ tab_id, label }) => [tab_id, label]),
  pane_id: async (client) =>
    (await client.call('pane.list', {})).panes.map((pane) => [pane.pane_id, pane.label ?? pane.agent ?? pane.command]),
  // Shells insert a candidate unquoted, and an agent's name can be any text, so unsafe names are replaced by the pane
  // id.
  target: async (client) =>
    (await client.call('agent.list', {})).agents.map((agent) => [
      agent.name && /^[\w-]+$/.test(agent.name) ? agent.name : agent.pane_id,
      getCondition(agent),
    ]),
  kind: async (client) => (await client.call('agent.kinds', {})).kinds.map(({ kind, title }) => [kind, title]),
};

async function completeOptionValue(
  key: string,
  options: Options,
  tokens: Token[],
  { program }: Invocation<unknown>,
): Promise<Candidate[]> {
  const choices = options[key]?.choices;
  if (choices) return choices.map((choice) => [choice]);
  if (key === 'session')
    return (await listSessions()).map(({ name, running }) => [name, running ? 'running' : 'stopped']);
  const fetchCandidates = Object.entries(SERVER_COMPLETERS).find(([suffix]) => key.endsWith(suffix))?.[1];
  if (!fetchCandidates) return [];
  const flagValues = Object.fromEntries(
    tokens.flatMap((token) => (token.kind === 'flag' ? [[token.key, String(token.value)]] : [])),
  );
  const server = chooseServer({ socket: flagValues.socket, session: flagValues.session, asHerdr: program.asHerdr });
  const client = await new Connector(server, program.launcher).connect();
  setTimeout(() => client.close(), SERVER_TIMEOUT_MS).unref();
  return fetchCandidates(client).finally(() => client.close());
}

async function listCandidates(
  invocation: Invocation<unknown>,
  precedingArgs: string[],
  prefix: string,
): Promise<Candidate[]> {
  const { commands } = invocation;
  const { name, command, nextArg, remainingArgs } = findCommand(commands, precedingArgs);
  const options = { ...(command && getCommandOptions(command)), ...GLOBAL_OPTIONS };
  const tokens = tokenize(remainingArgs, options);
  const lastToken = tokens.at(-1);
  if (tokens.some(({ kind }) => kind === 'end-of-flags')) return [];
  if (lastToken?.kind === 'flag' && lastToken.value === undefined)
    return completeOptionValue(lastToken.key, options, tokens, invocation);
  if (prefix.startsWith('-'))
    return Object.entries(options).map(([key, option]) => [`--${getFlagName(key, option)}`, option.help]);
  if (!command?.positional) {
    const findSummary = (subcommand: string): string | undefined =>
      commands.find((other) => other.name === `${name} ${subcommand}`.trimStart())?.summary;
    return nextArg === undefined
      ? listSubcommands(commands, name).map((subcommand) => [subcommand, findSummary(subcommand)])
      : [];
  }
  const positionalCount = tokens.filter(({ kind }) => kind === 'word').length;
  const positional = command.positional[positionalCount] ?? command.positional.find((key) => key.endsWith('...'));
  return positional ? completeOptionValue(getPositionalKey(positional), options, tokens, invocation) : [];
}

export async function run(invocation: Invocation<{ words: string[] }>): Promise<void> {
  const { words: args } = invocation.values;
  const prefix = args.at(-1) ?? '';
  const candidates = await listCandidates(invocation, args.slice(0, -1), prefix);
  const lines = candidates
    .filter(([completion]) => completion.startsWith(prefix))
    .map(([completion, description]) =>
      description ? `${completion}\t${toSingleLine(description, 80)}\n` : `${completion}\n`,
    );
  print(lines.join(''));
}
