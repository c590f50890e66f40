import type { AgentSession } from '../protocol/records.ts';
import type { Manifest } from './manifest/manifest.ts';

type Resume = NonNullable<Manifest['resume']>;

const PLACEHOLDER = '{id}';
/** Matches inline settings that may contain credentials. They are omitted because the resume command is persisted. */
const SECRET = /(key|token|secret|password|authorization|credentials?|env|headers)["']?\s*[=:.]|:\/\/[^/\s]*@|\bsk-\w/i;
const isFlag = (arg: string): boolean => /^--?[^-\s][^\s=]*(=|$)/.test(arg);

/**
 * Splits `args` into the retained arguments and the names of the omitted ones. Omitted values are not returned, as they
 * may be secrets.
 */
function filterResumeArgs(resume: Resume, args: readonly string[]): { retained: string[]; omitted: string[] } {
  const retained: string[] = [];
  const omitted = new Set<string>();
  const remaining = args.filter((arg) => arg !== '');
  while (remaining.length > 0) {
    const arg = remaining.shift() as string;
    const [name = ''] = arg.split('=', 1);
    const takeValues = (maxCount: number): string[] => {
      const valueCount = remaining.findIndex((next) => next === '--' || isFlag(next));
      return name === arg
        ? remaining.splice(0, Math.min(maxCount, valueCount < 0 ? remaining.length : valueCount))
        : [];
    };
    const retainUnlessSecret = (optionArgs: string[]): unknown =>
      SECRET.test(optionArgs.join(' ')) ? omitted.add(name) : retained.push(...optionArgs);
    if (resume.flags.includes(name))
      retained.push(arg, ...(/^(true|false)$/.test(remaining[0] ?? '') ? takeValues(1) : []));
    else if (resume.options.includes(name)) retainUnlessSecret([arg, ...takeValues(1)]);
    else if (resume.list_options.includes(name)) retainUnlessSecret([arg, ...takeValues(Infinity)]);
    else if (resume.replaces.includes(name)) takeValues(1);
    else if (isFlag(arg)) {
      // A short option may have its value attached, as in `-pVALUE`.
      omitted.add(name.startsWith('--') ? name : name.slice(0, 2));
      takeValues(1);
    } else {
      if (arg === '--') remaining.length = 0;
      omitted.add('its prompt');
    }
  }
  return { retained, omitted: [...omitted] };
}

/** Returns the conversation id in `args` if they resume a conversation in the form of `resume.args`. */
export function findConversationId(resume: Resume, args: readonly string[]): string | undefined {
  const splitInlineValues = (argv: readonly string[]): string[] => argv.flatMap((arg) => arg.split(/(?<=^--[\w-]+)=/));
  const template = splitInlineValues(resume.args);
  const splitArgs = splitInlineValues(args);
  const optionIndex = splitArgs.indexOf(template[template.indexOf(PLACEHOLDER) - 1] ?? '');
  return optionIndex < 0 || splitArgs.some((arg) => arg.startsWith('--fork')) ? undefined : splitArgs[optionIndex + 1];
}

/** Builds the command that resumes a conversation from `args`, the arguments that the agent was started with. */
export function buildResumeArgv(
  manifest: Manifest,
  args: readonly string[],
  session: AgentSession | undefined,
): { argv: string[]; omitted: string[] } | undefined {
  const { resume, command } = manifest;
  if (!resume) return undefined;
  const id = session?.agent === manifest.id ? session.value : findConversationId(resume, args);
  const needsId = resume.args.some((arg) => arg.includes(PLACEHOLDER));
  if (needsId && (!id || id.startsWith('-'))) return undefined;
  const builtInArgs = command.slice(1);
  const repeatsCommand = builtInArgs.every((arg, index) => args[index] === arg);
  const { retained, omitted } = filterResumeArgs(resume, repeatsCommand ? args.slice(builtInArgs.length) : args);
  return {
    argv: [...command, ...resume.args.map((arg) => arg.replace(PLACEHOLDER, () => id ?? '')), ...retained],
    omitted,
  };
}
