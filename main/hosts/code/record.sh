# Prints what is needed to reproduce a run. It runs beside the command, and changes nothing.

sw_git() { git --no-optional-locks -c core.quotePath=false -c core.fsmonitor=false "$@"; }

# Notebooks are mostly their outputs, and the other two are made to hold secrets.
sw_diff() {
  sw_git diff --no-ext-diff --no-textconv --no-color --src-prefix=a/ --dst-prefix=b/ "$@" -- :/ \
    ':(top,exclude,glob)**/*.ipynb' ':(top,exclude,glob)**/.env*' ':(top,exclude,glob)**/*.pem'
}

# The commit of the working folder and, if $1 is not 0, up to so many bytes of its changes.
sw_record_git() (
  sw_root=$(sw_git rev-parse --show-toplevel) && cd "$sw_root" && sw_commit=$(sw_git rev-parse HEAD) || exit 0
  sw_changed=$(sw_git status --porcelain --untracked-files=no | head -n 1)
  printf 'commit %s\n%s' "$sw_commit" "${sw_changed:+dirty
}"
  [ "$1" != 0 ] || exit 0
  sw_changes=$(sw_diff HEAD | head -c "$1"; echo .)
  sw_git diff --name-only HEAD | grep -q -E '\.(ipynb|pem)$|(^|/)\.env[^/]*$' && echo partial
  # An untracked folder may be a dataset, so it is searched only if it has source files at its top.
  sw_git ls-files --others --exclude-standard --directory | head -n 2000 | while IFS= read -r sw_path; do
    case $sw_path in
    */) [ ! -e "$sw_path/pyvenv.cfg" ] && [ -e "$sw_path/__init__.py" -o "$(ls -f "./$sw_path" | head -n 200 | grep -c '\.py$')" != 0 ] &&
      sw_git ls-files --others --exclude-standard -- ":(literal)$sw_path" ;;
    *) printf '%s\n' "$sw_path" ;;
    esac
  done | grep -E '\.(py|pyx|sh|sbatch|ya?ml|toml|cfg|gin|[cm]?js|ts|R|jl|lua|c|cc|cpp|cuh?|h|ipynb)$' | head -n 200 | sed 's/^/untracked /'
  printf 'diff\n%s' "${sw_changes%.}"
)

# Up to $1 bytes of what changed between the commits $2 and $3. It fails if the repository lacks one.
sw_diff_commits() {
  sw_git cat-file -e "$2" && sw_git cat-file -e "$3" || return
  sw_diff "$2" "$3" | head -c "$1"
}

# Lists the packages by their folders' names, so that none of them is imported.
sw_list_packages='
import os, site, sys
print("version %d.%d.%d" % sys.version_info[:3])
folders = list(sys.path)
if sys.prefix == sys.base_prefix and not os.environ.get("PYTHONNOUSERSITE"):
    folders.insert(0, site.getusersitepackages())
found = {}
for folder in filter(os.path.isdir, folders):
    for entry in sorted(os.listdir(folder)):
        stem, kind = os.path.splitext(entry)
        if kind in (".dist-info", ".egg-info") and "-" in stem:
            name, version = stem.split("-")[:2]
            found.setdefault(name.lower().replace("_", "-"), version)
for name in found:
    print("package", name, found[name])
'

# The Python that the word $1 starts, itself or by its first line. A script that is only named like
# one, such as a shim, might do anything with our arguments, and is not run.
sw_python_of() {
  sw_program=$(command -v "$1") || return
  case $(head -c 2 "$sw_program") in '#!')
    sw_program=$(command -v "$(head -n 1 "$sw_program" | sed -e 's/^#! *//' -e 's/^[^ ]*\/env  *//' -e 's/ .*//')") || return
    [ "$(head -c 2 "$sw_program")" != '#!' ] || return
    ;;
  esac
  case ${sw_program##*/} in python | python[23] | python[23].[0-9]*) ;; *) return 1 ;; esac
  case $sw_program in /*) printf %s "$sw_program" ;; *) printf %s "$PWD/${sw_program#./}" ;; esac
}

# Of the process $1. If that has ended, or is no Python, the word $2 names the program.
sw_record_environment() (
  sw_variables=$(tr '\0\n' '\n ' <"/proc/$1/environ")
  [ -n "$sw_variables" ] || sw_variables=$(env)
  sw_word=$(tr '\0\n' '\n ' <"/proc/$1/cmdline" | head -n 1)
  sw_path=$(printf '%s\n' "$sw_variables" | sed -n 's/^PATH=//p' | head -n 1)
  sw_python=$(PATH=$sw_path:$PATH && { (cd -P "/proc/$1/cwd" && sw_python_of "$sw_word") || sw_python_of "$2"; })
  printf '%s\n' "$sw_variables" | grep -E '^(CUDA_(VISIBLE_DEVICES|HOME|VERSION|LAUNCH_BLOCKING|DEVICE_ORDER)|CUBLAS_WORKSPACE_CONFIG|NVIDIA_TF32_OVERRIDE|PYTORCH_(CUDA_)?ALLOC_CONF|TORCH_(CUDA_ARCH_LIST|COMPILE_DISABLE|ALLOW_TF32_CUBLAS_OVERRIDE)|NCCL_(DEBUG|P2P_DISABLE|IB_DISABLE|SOCKET_IFNAME|ALGO|PROTO)|XLA_FLAGS|JAX_(PLATFORMS|ENABLE_X64)|TF_DETERMINISTIC_OPS|(OMP|MKL|OPENBLAS)_NUM_THREADS|PYTHON(HASHSEED|PATH)|CONDA_DEFAULT_ENV|VIRTUAL_ENV|LOADEDMODULES|TOKENIZERS_PARALLELISM|ACCELERATE_MIXED_PRECISION|WORLD_SIZE)=' | sed 's/^/variable /'
  if [ -n "$sw_python" ]; then
    printf 'interpreter %s\n' "$sw_python"
    (cd / && "$sw_python" -I -B -c "$sw_list_packages" </dev/null)
  fi
  # Last, since a driver may not answer.
  sw_driver=$(cat /sys/module/nvidia/version || { command -v nvidia-smi >/dev/null && $(command -v timeout >/dev/null && echo timeout -s KILL 10) nvidia-smi --query-gpu=driver_version --format=csv,noheader | head -n 1; })
  printf 'driver %s\n' "$sw_driver"
)
