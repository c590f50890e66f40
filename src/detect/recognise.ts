export interface ProcessDescriptor {
  name: string;
  argv: readonly string[];
  /** The agent kind named in the process's environment. */
  agentHint?: string;
}

const INTERPRETER = /(^|\/)(node(js)?|bun|deno|python[\d.]*|(ba|da|z|k|fi)?sh)(\.exe)?$/i;
const SHELL = /(^-?|\/)(a|ba|da|z|m?k|fi|t?c)?sh(\.exe)?$/;
const OPTION_WITH_VALUE = /^(-r|--require|--import|--loader|--env-file|--rcfile|--init-file|-[WXoO])$/;

export const isInterpreter = (program: string): boolean => INTERPRETER.test(program);
export const isShell = (program: string): boolean => SHELL.test(program);

/** Returns the index of the script in an interpreter's argv, or -1 if there is none or the code is inline. */
function findScriptIndex([interpreter = '', ...args]: readonly string[]): number {
  const inlineCodeOption = isShell(interpreter) ? /^-[a-z]*c/ : /^(-[cep]|--eval|--print)$/;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as string;
    if (inlineCodeOption.test(arg)) break;
    if (OPTION_WITH_VALUE.test(arg)) index++;
    else if (!arg.startsWith('-') && arg !== 'run') return index + 1;
  }
  return -1;
}

/**
 * Lists the candidate programs of a process with their arguments: the interpreter's script first, then the process
 * name.
 */
export function listCandidateCommands({ name, argv }: ProcessDescriptor): { program: string; args: string[] }[] {
  const scriptIndex = INTERPRETER.test(argv[0] ?? '') ? findScriptIndex(argv) : 0;
  // A launcher that uses `exec -a`, such as Cursor's `agent`, replaces the interpreter's name in argv[0].
  const launchedIndex = scriptIndex === 0 && INTERPRETER.test(name) ? findScriptIndex(argv) : -1;
  const launchedScript = argv[launchedIndex] ?? '';
  if (/^\/.*\/index\.js$/.test(launchedScript))
    return [launchedScript, argv[0] ?? name].map((program) => ({ program, args: argv.slice(launchedIndex + 1) }));
  const args = scriptIndex < 0 ? [] : argv.slice(scriptIndex + 1);
  return [argv[scriptIndex], name].flatMap((program) => (program ? [{ program, args }] : []));
}
