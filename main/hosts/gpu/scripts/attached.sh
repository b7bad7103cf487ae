# Samples the process $2, which no wrapper watches, into the folder $1. $3 is Stepwatch's folder.
# It ends with that process, or when nobody has written the file `wanted` for a minute.

cd "$1" || exit
sw_is_locked . || rm -f lock
ln -s "$$ $(sw_started $$)" lock || exit
find .. -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} +

# The file's writer may be a `tee` behind the trainer, or one rank under a launcher.
root=$2
case $(cat "/proc/$root/comm") in tee | cat | ts)
  pipe=$(readlink "/proc/$root/fd/0")
  root=$(ls -l /proc/[0-9]*/fd/1 | grep -F " -> $pipe" | sed 's|.* /proc/\([0-9]*\)/.*|\1|' | sort -n | head -n 1)
  ;;
esac
root=${root:-$2}
parent=$(sw_tree "$root" | awk -v pid="$root" '$1 == pid { print $2 }')
if tr '\0' '\n' <"/proc/$parent/cmdline" | head -n 4 | grep -q -E '(^|/)(torchrun|accelerate|deepspeed)$|^(torch\.distributed|deepspeed)\.'; then root=$parent; fi

# The trainer's PATH leads to the driver's tools, where a login shell's may not.
PATH=$PATH:$(tr '\0' '\n' <"/proc/$root/environ" | sed -n 's/^PATH=//p' | head -n 1)
started=$(sw_started "$root")
sw_gpus=$(sw_gpu_folder "$3") sw_disk=$(readlink "/proc/$root/cwd")
count=0 idle=0
while [ $idle -lt 60 ] && [ -e lock -o -h lock ] && [ -n "$started" ] && [ "$(sw_started "$root")" = "$started" ]; do
  sw_sample "$root" >>samples.jsonl
  if [ $count -lt 30 ]; then gap=1; else gap=5; fi
  sleep $gap
  if [ -e wanted ]; then rm -f wanted && idle=0; else idle=$((idle + gap)); fi
  count=$((count + 1))
done
rm -f lock
