# Copies the SQLite database $1 and its WAL into a temporary folder, in blocks of $2 bytes. Prints the
# folder, and then each block's checksum. It takes no lock: a copy that a commit has crossed is made again.

# Changes with each commit of a journal and each restart of a WAL. Fails in the middle of a commit.
sw_mark() {
  od -An -tx1 -j24 -N4 <"$1"
  [ ! -s "$1-wal" ] || od -An -tx1 -j12 -N12 <"$1-wal"
  [ ! -s "$1-journal" ] || [ "$(od -An -tx1 -N1 <"$1-journal" | tr -d ' ')" != d9 ]
}

sw_copy() {
  rm -f db.* wal.*
  touch -r "$1" time && sw_before=$(sw_mark "$1") && split -a 4 -b "$2" "$1" db. || return
  [ ! -s "$1-wal" ] || split -a 4 -b "$2" "$1-wal" wal. || return
  sw_after=$(sw_mark "$1") && [ "$sw_after" = "$sw_before" ] && [ -z "$(find "$1" -newer time)" ]
}

# Those that a cut link left behind.
find "${TMPDIR:-/tmp}"/stepwatch-store.* -prune -user "$(id -u)" -mmin +60 -exec rm -rf {} + 2>/dev/null
sw_folder=$(mktemp -d "${TMPDIR:-/tmp}/stepwatch-store.XXXXXX") && cd "$sw_folder" || exit
for sw_try in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
  sw_copy "$1" "$2" || continue
  printf '%s\n' "$sw_folder"
  cksum db.* && { [ ! -e wal.aaaa ] || cksum wal.*; } && exit
done
cd / && rm -rf "$sw_folder"
exit 1
