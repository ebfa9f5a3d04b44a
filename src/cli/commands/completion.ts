import { COMMANDS } from '../command-table.js';
import { usageError } from '../failure.js';
import { FLAGS } from '../flags.js';
import { print } from '../output.js';

const flagsByCommand = COMMANDS.map(({ name, flags }) => ({
  name,
  flags: flags.flatMap((flag) => /--[\w-]+/.exec(FLAGS[flag].usage)?.[0] ?? []),
}));

const bash = `_toolbay() {
  local word=\${COMP_WORDS[COMP_CWORD]} choices=
  if [ "$COMP_CWORD" = 1 ]; then choices='${COMMANDS.map(({ name }) => name).join(' ')}'
  elif [[ $word == -* ]]; then
    case \${COMP_WORDS[1]} in
${flagsByCommand.map(({ name, flags }) => `      ${name}) choices='${flags.join(' ')} --help' ;;`).join('\n')}
    esac
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _toolbay toolbay`;

const SCRIPTS = new Map([
  ['bash', bash],
  ['zsh', `autoload -U +X bashcompinit && bashcompinit\n${bash}`],
  [
    'fish',
    flagsByCommand
      .flatMap(({ name, flags }) => [
        `complete -c toolbay -f -n __fish_use_subcommand -a ${name}`,
        ...flags.map((flag) => `complete -c toolbay -n '__fish_seen_subcommand_from ${name}' -l ${flag.slice(2)}`),
      ])
      .join('\n'),
  ],
]);

export async function run([shell = '']: string[]): Promise<void> {
  const script = SCRIPTS.get(shell);
  if (!script) throw usageError(`There is no completion for "${shell}". Choose bash, zsh or fish.`);
  print(script);
}
