import bash from './stepwatch.bash?raw'
import fish from './stepwatch.fish?raw'
import zsh from './stepwatch.zsh?raw'

export const COMPLETION_SCRIPTS: Record<string, string> = { bash, zsh, fish }
