/**
 * Decides which values may be written to an unencrypted file. A value that covey captured must be on an allowlist. No
 * value may look like a secret, even if it is on an allowlist or the user gave it explicitly.
 */

import { isOwnStatusLine } from './status-line.ts';
import type { EnvPatch } from './topology.ts';

const SECRET_NAME_SUBSTRING =
  /key|token|secret|(?<!by|com)pass(?!thr|ive|enger)|.pwd|cred|auth(?!or(?!iz))|bearer|cookie|private|signature|webhook/i;
const SECRET_NAME_SEGMENT = /(^|[_-])(pwd?|pat|dsn|pin|salt|session|headers?)($|[_-])/i;
/** A number or a boolean, such as the value in MAX_THINKING_TOKENS=8000. */
const NON_SECRET_VALUE = /^(\d{0,7}|true|false|yes|no|on|off)$/i;
const PASSWORD_NAME = /pass|pwd|pin|secret/i;
const PATH_VARIABLE_NAME = /_(FILE|PATH|DIR|CREDENTIALS)$/;
const CREDENTIAL_PATTERN =
  /\b(sk|pk|rk|gh[a-z]|glpat|xox[a-z]|hf)[-_][\w-]{6}|\bAKIA|\beyJ|-----BEGIN|\bBearer\s|\/\/[^/\s]+@/;
const UUID = /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g;
/** Inline settings that define a command line, such as that of an MCP server or a hook. */
const INLINE_COMMAND = /[".](args|command)"?\s*[=:]/;
const MAX_VALUE_LENGTH = 4096;

const isSecretName = (name: string): boolean => SECRET_NAME_SUBSTRING.test(name) || SECRET_NAME_SEGMENT.test(name);
const isPath = (text: string): boolean => /^[~.]?\//.test(text);
const hasRandomToken = (text: string): boolean =>
  (text.match(/[A-Za-z0-9+_]{20,}/g) ?? []).some((token) => /\d/.test(token) && /[a-z]/i.test(token));

function isSecretValue(value: string): boolean {
  if (value.length > MAX_VALUE_LENGTH || CREDENTIAL_PATTERN.test(value)) return true;
  if (isPath(value)) return false;
  const assignedNames = value.match(/(?<![\w-])[\w-]+(?=["']?[=:])/g) ?? [];
  return hasRandomToken(value) || assignedNames.some(isSecretName);
}

export function isSecret(name: string, value: string): boolean {
  if (isSecretValue(value) || (!isPath(value) && value.search(UUID) >= 0)) return true;
  if (!isSecretName(name) || (PATH_VARIABLE_NAME.test(name) && isPath(value))) return false;
  return PASSWORD_NAME.test(name) || !NON_SECRET_VALUE.test(value);
}

/** The queue passes results and items in these variables. */
const QUEUE_DATA_VARIABLE = /^COVEY_(VALUE_\d+|ITEM)$/;

/** Lists the variables of `env` whose values must not be saved. `capturedNames` are withheld whatever their values. */
export const listWithheldNames = (env: EnvPatch, capturedNames: readonly string[] = []): string[] =>
  Object.entries(env).flatMap(([name, value]) =>
    value !== null && (capturedNames.includes(name) || QUEUE_DATA_VARIABLE.test(name) || isSecret(name, value))
      ? name
      : [],
  );

export const buildUnsetPatch = (names: readonly string[]): EnvPatch =>
  Object.fromEntries(names.map((name) => [name, null]));

/** A withheld variable becomes null, so that it is restored as unset and not with the server's value. */
export const withSecretsUnset = (env: EnvPatch, capturedNames?: readonly string[]): EnvPatch => ({
  ...env,
  ...buildUnsetPatch(listWithheldNames(env, capturedNames)),
});

export const PROVIDER_SETTING_PATTERN = /_(BASE_URL|API_BASE|ENDPOINT|MODEL)$|^AWS_(PROFILE|(DEFAULT_)?REGION)$/;
const HARMLESS_VARIABLES =
  `PATH HOME SHELL USER LOGNAME LANG LANGUAGE LC_* TZ EDITOR VISUAL PAGER NO_COLOR FORCE_COLOR CI TMUX
  TMUX_PANE NODE_ENV GIT_AUTHOR_* GIT_COMMITTER_* GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION CONDA_DEFAULT_ENV
  HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy`.split(/\s+/);
/** Harmless if the value is an absolute path. */
const LOCATION_VARIABLE = /(PATH|_HOME|_DIRS?|ROOT|_PREFIX|_FILE|CONFIG|_CERTS|_BIN|_CREDENTIALS|^VIRTUAL_ENV)$/;

const matchesGlob = (glob: string, name: string): boolean =>
  glob.includes('*') ? new RegExp(`^${glob.split('*').map(RegExp.escape).join('.*')}$`).test(name) : glob === name;

/** Whether a captured variable may be saved. `extraGlobs` come from manifests and `recovery.keep_variables`. */
export function isHarmlessVariable(name: string, value: string, extraGlobs: readonly string[]): boolean {
  const isListed =
    PROVIDER_SETTING_PATTERN.test(name) ||
    (LOCATION_VARIABLE.test(name) && value.startsWith('/')) ||
    [...HARMLESS_VARIABLES, ...extraGlobs].some((glob) => matchesGlob(glob, name));
  return isListed && !isSecret(name, value);
}

const FILE_VIEWER = /^(n?vim?|view|nano|emacs|hx|kak|micro|less|more|man|tail|cat|bat|[bh]?top|lazygit|tig|sleep)$/;
/** A file name, a number, or one of the options that take no text. */
const FILE_VIEWER_ARG = /^([\p{L}\w./~][\p{L}\w./~ -]*|[-+]\d+|\+[FG]|-[fFnNRS]+|-nw)$/u;
const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|make|just|task|rake|cargo)$/;
const SCRIPT_NAME = /^\w[\w:./-]*$/;
const INTERPRETER = /^(node|bun|python[\d.]*|ruby|perl|(ba|da|z)?sh)$/;
const SCRIPT_PATH = /^(?!-)[\w./@+-]+$/;

/** Whether a captured command line may be saved. All arguments of `extraPrograms` are allowed. */
export function isHarmlessCommand([path = '', ...args]: readonly string[], extraPrograms: readonly string[]): boolean {
  const program = path.slice(path.lastIndexOf('/') + 1);
  if (!SCRIPT_PATH.test(program) || hasSecretArg([path, ...args])) return false;
  if (args.length === 0 || extraPrograms.includes(program)) return true;
  if (FILE_VIEWER.test(program)) return args.every((arg) => FILE_VIEWER_ARG.test(arg));
  // What follows a script's name is passed to the script, and may be anything.
  const [scriptName = '', ...scriptArgs] =
    args[0] === 'run' && /^(p?npm|yarn|bun)$/.test(program) ? args.slice(1) : args;
  if (SCRIPT_RUNNER.test(program) && SCRIPT_NAME.test(scriptName) && scriptArgs.length === 0) return true;
  return INTERPRETER.test(program) && isHarmlessCommand(args, extraPrograms);
}

/** Also detects `--token X`, `password=X`, `-pX` and `-u name:X`. */
export function hasSecretArg(argv: readonly string[]): boolean {
  const isCredentialArg = (arg: string, index: number): boolean =>
    (arg.startsWith('-') && isSecretName(arg)) ||
    /^-p\D/.test(arg) ||
    (/^(-p .|(-u|--user) .*:)/.test(`${argv[index - 1]} ${arg}`) && !/^[\d:]+$/.test(arg));
  return argv.some((arg, index) => isSecretValue(arg) || isCredentialArg(arg, index));
}

/**
 * `args` are options, each followed by its values. `droppedNames` lists the options removed for containing a secret.
 */
export function withoutSecretOptions(args: readonly string[]): { safeArgs: string[]; droppedNames: string[] } {
  const options: string[][] = [];
  for (const arg of args) if (arg.startsWith('-') || !options.at(-1)?.push(arg)) options.push([arg]);
  const secretOptions = options.filter((option) =>
    option.some((arg) => !isOwnStatusLine(arg) && (isSecretValue(arg) || INLINE_COMMAND.test(arg))),
  );
  return {
    safeArgs: options.filter((option) => !secretOptions.includes(option)).flat(),
    droppedNames: secretOptions.map(([name = '']) => name.replace(/[=\s].*/s, '')),
  };
}
