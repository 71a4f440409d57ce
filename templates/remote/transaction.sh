# shellcheck shell=dash
# Changing files. Each is staged beside its target and then renamed, so it is always whole.
# A request stops at the first function that fails.

# begin_transaction LOCK_ATTEMPTS
begin_transaction() {
  umask 077
  staged_count=0 folder_count=0 own_lock='' heartbeat=''
  clean_up=end_transaction
  look_again "$state_dir/state.json"
  [ ! -d "$state_dir" ] || [ -e "$state_dir/state.json" ] || attempt "$state_dir" chmod 700 "$state_dir" || return
  take_lock "$1" || return
  [ -z "$shared_home" ] || keep_lock_growing
}

end_transaction() {
  [ -z "$heartbeat" ] || kill "$heartbeat" 2>/dev/null
  if [ -e "$own_lock" ]; then
    [ "$folder_count" = 0 ] || { with_staged rm -f; prune_folders; }
    with_staged rm -f "$own_lock"
  fi
  [ -e "$state_dir/state.json" ] || rmdir "$state_dir" 2>/dev/null
}

# prune_later FOLDER: it goes if the transaction leaves it empty. Name a folder before those in it.
prune_later() {
  eval "folder_$((folder_count += 1))=\$1"
  { printf '\n%s/.' "$1" >>"$own_lock"; } 2>/dev/null
}

prune_folders() {
  set --
  while [ "$folder_count" -gt 0 ]; do
    eval "set -- \"\$@\" \"\$folder_$folder_count\""
    folder_count=$((folder_count - 1))
  done
  rmdir "$@" 2>/dev/null
}

# with_staged COMMAND...: run it with every staged file as further arguments.
with_staged() {
  local index=0
  while [ $((index += 1)) -le "$staged_count" ]; do
    eval "set -- \"\$@\" \"\$staged_$index\""
  done
  "$@"
}

# attempt PATH PROGRAM...: run it, and report its complaint as a failure to write PATH.
attempt() {
  local path="$1" complaint
  shift
  complaint=$(export LC_ALL=C && exec "$@" 2>&1) || cannot_write "$path" "$complaint"
}

cannot_write() {
  say cannot_write "$1"
  say complaint "$2"
  return 1
}

# write_file PATH CONTENT. A builtin is quick but vague, so cat tries again to learn the cause.
write_file() {
  local complaint
  { printf %s "$2" >"$1"; } 2>/dev/null && return
  complaint=$({ printf %s "$2" 2>/dev/null | LC_ALL=C cat >"$1"; } 2>&1) || cannot_write "$1" "$complaint"
}

# Make room for a staged file, and remember to clear it away; in the lock too, in case this shell is killed.
prepare_stage() {
  require_lock || return
  eval "staged_$((staged_count += 1))=\$1"
  { printf '\n%s' "$1" >>"$own_lock"; } 2>/dev/null
  if [ ! -d "${1%/*}/" ]; then
    note_missing_folders "${1%/*}"
    attempt "${1%/*}" mkdir -p "${1%/*}" || return
  fi
  if [ -e "$1" ] || [ -L "$1" ]; then attempt "$1" rm -f "$1"; fi
}

note_missing_folders() {
  [ -d "${1%/*}/" ] || note_missing_folders "${1%/*}"
  prune_later "$1"
}

# stage_file STAGE CONTENT
stage_file() {
  prepare_stage "$1" && write_file "$1" "$2"
}

# stage_copy STAGE SOURCE. A link is copied as a link.
stage_copy() {
  prepare_stage "$1" && attempt "$1" cp -RPp "$2" "$1"
}

# set_mode STAGE MODE
set_mode() {
  attempt "$1" chmod "$2" "$1"
}

# stage_with_mode_of STAGE TARGET CONTENT: as stage_file, with the mode and owner that the target has.
stage_with_mode_of() {
  if [ ! -e "$2" ]; then
    stage_file "$1" "$3"
    return
  fi
  if grep -F -q " $2 " /proc/self/mountinfo 2>/dev/null; then
    say mount_point "$2"
    return 1
  fi
  stage_copy "$1" "$2" && write_file "$1" "$3" || return
  # cp keeps quiet about a group that it may not set; the account's own it always may.
  [ -G "$2" ] && return
  # shellcheck disable=SC2012
  ls -ldn "$1" "$2" | {
    read -r mode _ owner group _ && read -r mode2 _ owner2 group2 _ &&
      [ "${mode%[.@]} $owner $group" = "${mode2%[.@]} $owner2 $group2" ]
  } && return
  say owner_not_kept "$2"
  return 1
}

# So that a power cut after a rename cannot leave an empty file.
flush_staged() {
  with_staged sync 2>/dev/null
  return 0
}

# expect_unchanged PATH REAL_PATH absent|link|file [CONTENT]
expect_unchanged() {
  # shellcheck disable=SC3013 # every sh has -ef
  case $3 in
    absent) look_again "$1" && [ ! -e "$1" ] && [ ! -L "$1" ] ;;
    link) [ "$(readlink "$2")" = "$4" ] ;;
    file) [ ! -L "$2" ] && [ "$1" -ef "$2" ] && [ "$(cat "$2" && echo .)" = "$4." ] ;;
  esac 2>/dev/null && return
  say changed "$1"
  return 1
}

# rename STAGE TARGET
rename() {
  require_lock && attempt "$2" mv -f "$1" "$2"
}

# commit_if_unchanged STAGE PATH REAL_PATH absent|file [CONTENT]. With an empty STAGE it deletes the file.
# The client saves without a lock, so a save between the comparison and the rename would be lost. With -i,
# mv starts up first and then waits for a yes, which leaves no program to start in between.
# shellcheck disable=SC2094 # the prompt is meant to be seen while mv runs
commit_if_unchanged() {
  local stage="$1" prompt="$state_dir/.prompt.fleet-new"
  shift
  stage_file "$prompt" '' || return
  if [ -f "$2" ] || expect_unchanged "$@"; then
    agree_if_unchanged "$prompt" "$@" 2>/dev/null |
      if [ -n "$stage" ]; then LC_ALL=C mv -i "$stage" "$2"; else LC_ALL=C rm -i "$2"; fi >"$prompt" 2>&1
    [ -e "${stage:-$2}" ] || return 0
  fi
  # It was not done: either the file has changed, or the plain way will name the obstacle.
  expect_unchanged "$@" || return
  if [ -n "$stage" ]; then rename "$stage" "$2"; else delete "$2"; fi
}

# agree_if_unchanged PROMPT_FILE PATH REAL_PATH absent|file [CONTENT]
# shellcheck disable=SC3013,SC2094 # every sh has -ef; the file is only read
agree_if_unchanged() {
  local prompt="$1" compared=/dev/fd/3 naps=0
  shift
  [ "$3" = file ] || return 0
  {
    # The client saves by rename, so the file is unchanged for as long as it is the one that was opened.
    # Where /dev/fd cannot tell that, the comparison is the last word.
    [ "$2" -ef "$compared" ] || compared=$2
    until [ -s "$prompt" ] || [ ! -e "$2" ] || [ $((naps += 1)) -gt 1000 ]; do sleep 0.002 || break; done
    expect_unchanged "$@" && [ "$2" -ef "$compared" ] && echo y
  } 3<"$2"
}

delete() {
  require_lock && attempt "$1" rm -f "$1"
}

forget_host() {
  require_lock && attempt "$state_dir" rm -rf "$state_dir/cache" "$state_dir/capture" "$state_dir/state.json"
}
