/** The commands that a guarded pane runs without approval. */

export interface CommandRule {
  /**
   * Separated by spaces. `-abc` lists three flags and `-abc$` one, a trailing `=` means a value, and `-#` allows a count
   * like `-5`.
   */
  options: string;
  /** Must match the operands, joined with spaces. */
  operands: RegExp;
}

/** No option or operand makes these programs write a file or run another program. */
export const UNRESTRICTED_PROGRAMS = new Set(
  `ls cat tac head tail wc grep egrep fgrep cut tr nl rev column od strings stat readlink realpath basename dirname cmp diff
  comm md5sum sha1sum sha256sum sha512sum cksum df du free uptime uname arch nproc id whoami groups who w last ps pgrep pidof
  pstree vmstat iostat mpstat lsblk lscpu lsmod lsusb findmnt netstat getent getfacl lsattr printenv which pwd cd echo true
  false sleep seq jq host nslookup dig lsb_release sw_vers vm_stat`.split(/\s+/),
);

const ANY = /^/;
const NONE = /^$/;
const GIT_DIFF_OPTIONS =
  '-pswb -U= --stat --shortstat --numstat --name-only --name-status --cached --staged --no-color --check --word-diff';
const GIT_LOG_OPTIONS = `${GIT_DIFF_OPTIONS} -# -nSG= --oneline --graph --all --decorate --follow --reverse --no-merges
  --format= --pretty= --date= --since= --until= --author= --grep= --max-count=`;
const SYSTEMCTL_OPTIONS = `-alq -tpn= --user --no-pager --no-legend --all --full --failed --plain --value --type= --state=
  --property= --lines=`;
const KUBECTL_OPTIONS = '-A -nolc= --all-namespaces --namespace= --context= --output= --selector= --container=';
const CONTAINER_LIST_OPTIONS = '-aqs -f= --all --quiet --no-trunc --filter= --format=';

/** Each entry is a program, its alternative subcommands, their options and their operands. */
const ENTRIES: [commands: string, options: string, operands?: RegExp][] = [
  ['date', '-uRI --utc', /^(\+\S*)?$/],
  ['hostname', '-fsiId --fqdn'],
  ['hostnamectl|timedatectl', '--no-pager', /^(status)?$/],
  ['env|mount|locale|tty', ''],
  ['file', '-biL --mime --mime-type', ANY],
  ['sort', '-bdfghMnruVs -kt= --reverse --unique', ANY],
  // A second operand is an output file.
  ['uniq', '-cdiu --count', /^\S*$/],
  ['sed', '-nE', /^(\d+|\$)(,(\d+|\$))?p( |$)/],
  ['rg', '-inlcvwFSuo -egtABCm= --files --hidden --no-heading', ANY],
  ['tree', '-adfh -L=', ANY],
  ['top', '-bcH -npuod='],
  ['lsof', '-nPtiU -puc=', ANY],
  ['ss', '-tulnpasxeoim46H', ANY],
  ['ping', '-nq46 -cW=', ANY],
  ['dmesg', '-THkxw -l= --ctime --level='],
  ['sysctl', '-an', /^[\w. /-]*$/],
  ['crontab -l', '-u='],
  ['nginx -v|-V', ''],
  ['node|npm|python3|git|docker --version', ''],
  ['iptables|ip6tables -L|-S', '-nv -t= --line-numbers', /^\w*$/],
  ['ufw status', '', /^(verbose|numbered)?$/],
  ['nft list', '', /^(ruleset|tables)$/],
  ['ip', '-46sdjo -br$ -brief$', /^(a|addr|address|l|link|r|route|n|neigh|rule)( (show|list)( .*)?)?$|^route get \S+$/],
  [
    'journalctl',
    `-bfekrxqa -unpotgSU= --no-pager --user --follow --reverse --boot --dmesg --utc --disk-usage --list-boots --unit=
    --lines= --priority= --output= --since= --until= --grep=`,
    ANY,
  ],
  ['systemctl', SYSTEMCTL_OPTIONS],
  [
    'systemctl status|show|cat|is-active|is-enabled|is-failed|list-units|list-unit-files|list-timers|list-sockets|list-dependencies',
    SYSTEMCTL_OPTIONS,
    ANY,
  ],
  ['git', '-C= --no-pager'],
  ['git status', '-sbu --short --branch --porcelain --ignored', ANY],
  ['git diff', GIT_DIFF_OPTIONS, ANY],
  ['git log|show', GIT_LOG_OPTIONS, ANY],
  ['git blame|ls-files|rev-parse|describe', '-L= --short --abbrev-ref --show-toplevel --tags', ANY],
  ['git branch', '-arv --all --list --show-current'],
  ['git tag', '-l --list'],
  ['git remote', '-v'],
  ['git stash|worktree list', ''],
  ['docker|podman ps|images|info|version|inspect|top|port', CONTAINER_LIST_OPTIONS, ANY],
  ['docker|podman container|image|volume|network ls|inspect', CONTAINER_LIST_OPTIONS, ANY],
  ['docker|podman logs', '-ft -n= --follow --timestamps --tail= --since= --until=', ANY],
  ['docker|podman stats', '-a --no-stream', ANY],
  ['docker|podman system df', '-v'],
  ['docker compose ps|logs', '-af --tail=', ANY],
  ['kubectl', KUBECTL_OPTIONS],
  ['kubectl get|describe|top|version', `${KUBECTL_OPTIONS} -w --show-labels --sort-by=`, ANY],
  ['kubectl logs', `${KUBECTL_OPTIONS} -fp --previous --tail= --since=`, ANY],
  ['apt list|show|policy|search', '--installed --upgradable', ANY],
  ['apt-cache show|policy|search', '', ANY],
  ['dpkg -l|-L|-s|-S', '', ANY],
  ['rpm -q|-qa|-qi|-ql|-qf', '', /^[\w. /+-]*$/],
];

const expandAlternatives = ([first = '', ...rest]: string[]): string[] =>
  first
    .split('|')
    .flatMap((word) => (rest.length > 0 ? expandAlternatives(rest).map((tail) => `${word} ${tail}`) : word));

/** Keyed by the program and its subcommands, such as `git stash list`. */
export const COMMAND_RULES = new Map<string, CommandRule>(
  ENTRIES.flatMap(([commands, options, operands = NONE]) =>
    expandAlternatives(commands.split(' ')).map((command) => [command, { options, operands }] as const),
  ),
);

/** The options of `find` are whole words after one hyphen. */
export const FIND_OPTION_PATTERN =
  /^-(i?name|i?path|i?regex|type|m(ax|in)depth|[acm](time|min)|newer|size|user|group|perm|empty|xdev|not|prune|print0?|ls|[aoL]|\d+\w?)$/;
