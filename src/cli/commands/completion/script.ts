import type { Invocation } from '../../invocation.ts';
import { print } from '../../output/print.ts';

// Each script runs `complete`, which prints a candidate, a tab and a description per line. If there is no candidate,
// the script completes file names.
const SCRIPTS = {
  // Bash splits arguments at the colon of w1:p1, so the script splits the line itself and replaces only the part after
  // the last colon.
  bash: (program: string) => `_${program}() {
  local line=\${COMP_LINE:0:COMP_POINT} words word
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=('')
  local last=\${words[\${#words[@]}-1]} kept=
  [[ $last == *:* && $COMP_WORDBREAKS == *:* ]] && kept=\${last%:*}:
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    COMPREPLY+=("\${word#"$kept"}")
  done < <(${program} complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _${program} ${program}
`,
  zsh: (program: string) => `#compdef ${program}
_${program}() {
  local -a found
  found=(\${(f)"$(${program} complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found//:/\\\\:}")
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then _describe ${program} found; else _files; fi
}
if [[ $funcstack[1] == _${program} ]]; then _${program} "$@"; else compdef _${program} ${program}; fi
`,
  fish: (program: string) => `function __${program}_complete
  set -l words (commandline -opc)
  set -l last (commandline -ct)
  set -l found (${program} complete -- $words[2..] "$last" 2>/dev/null)
  if set -q found[1]
    printf '%s\\n' $found
  else
    __fish_complete_path "$last"
  end
end
complete -c ${program} -f -a '(__${program}_complete)'
`,
};

export async function run({ values, program }: Invocation<{ shell: keyof typeof SCRIPTS }>): Promise<void> {
  print(SCRIPTS[values.shell](program.asHerdr ? 'herdr' : 'covey'));
}
