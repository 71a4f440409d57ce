# shellcheck shell=dash
# The settings that can overrule the user's, and the directories that a client trusts. Nothing here writes.

# send_settings SIZE_LIMIT FILE, if it exists.
send_settings() {
  [ -e "$2" ] || return
  say file "$2"
  if [ -f "$2" ] && [ -r "$2" ] && [ "$(($(wc -c <"$2")))" -le "$1" ]; then
    say_output content cat "$2"
  else
    say unreadable
  fi
}

# observe_managed SIZE_LIMIT DIRECTORY...: each file in the order that the client reads them.
observe_managed() {
  local limit="$1" directory file
  shift
  for directory; do
    directory=$system_root$directory
    for file in "$directory/managed-settings.json" "$directory"/managed-settings.d/*.json; do
      send_settings "$limit" "$file"
    done
    [ -e "$directory/managed-mcp.json" ] && say starts_programs "$directory/managed-mcp.json"
  done
  return 0
}

# find_checkout DIRECTORY sets $real_directory, the $root of its git checkout, and for a linked worktree
# the $main one. It fails if there is no such directory.
find_checkout() {
  cd -P "$1" 2>/dev/null || return
  real_directory=$PWD main=
  go_home
  find_git_root "$real_directory"
  [ -f "$root/.git" ] && read -r _ main <"$root/.git"
  case $main in '' | /*) ;; *) main=$(cd -P "$root/$main" 2>/dev/null && pwd) ;; esac
  case $main in
    /*/.git/worktrees/*) main=${main%/.git/worktrees/*} ;;
    *) main= ;;
  esac
}

# for_settings_in FOLDER USERS_SETTINGS DIRECTORY COMMAND...: run it with each settings file that could count there,
# starting with the one that wins.
# shellcheck disable=SC3013 # every sh has -ef
for_settings_in() {
  local folder="$1" users_settings="$2" directory="${3%/}" above
  shift 3
  find_checkout "$directory/" || return 0
  for above in "$main" "$root"; do
    [ -n "$above" ] && [ "$above" != "$real_directory" ] &&
      "$@" "$above/$folder/settings.local.json" && say of_checkout
  done
  "$@" "$directory/$folder/settings.local.json"
  # In the home, this is the user's own file, unless the config directory was moved.
  [ "$directory/$folder/settings.json" -ef "$users_settings" ] || "$@" "$directory/$folder/settings.json"
  return 0
}

# observe_directories FOLDER USERS_SETTINGS SIZE_LIMIT TRUST_FILE DIRECTORY...
# Those, and all that are trusted. Of the trusted ones, only files that a check reads leave the host.
observe_directories() {
  local folder="$1" users_settings="$2" limit="$3" trust_file="$4" directory
  shift 4
  for directory; do
    expand_home "$directory"
    say directory listed
    for_settings_in "$folder" "$users_settings" "$expanded" send_settings "$limit"
  done
  [ -f "$trust_file" ] || return 0
  flush
  list_trusted "$trust_file" | with_their_worktrees | {
    while IFS= read -r directory; do
      say directory trusted
      for_settings_in "$folder" "$users_settings" "$directory" send_if_it_matters "$limit"
    done
    flush
  }
}

# Passes on each absolute path and its linked worktrees, which have its trust but settings of their own.
with_their_worktrees() {
  local directory pointer worktree
  while IFS= read -r directory; do
    case $directory in /*) printf '%s\n' "$directory" ;; *) continue ;; esac
    for pointer in "$directory"/.git/worktrees/*/gitdir; do
      if [ -f "$pointer" ] && IFS= read -r worktree <"$pointer"; then
        (cd -P "${pointer%/*}" && cd -P "${worktree%.git}" && pwd)
      fi
    done 2>/dev/null
  done
}

send_if_it_matters() {
  [ -f "$2" ] && grep -q -e '"statusLine"' -e '"disableAllHooks"' -e '"PATH"' -e SHELL_PREFIX -e BASH_ENV \
    -e '"fleet-host@' -e '"theme"' -e '"PermissionRequest"' "$2" 2>/dev/null && send_settings "$@"
}

# list_trusted TRUST_FILE [FILTER [JQ_OPTION...]]
list_trusted() {
  local file="$1" filter="${2-.}"
  shift $(($# > 1 ? 2 : 1))
  jq -r "$@" '.projects | objects | to_entries[] | select(.value | objects | .hasTrustDialogAccepted == true)
    | .key | '"$filter" "$file" 2>/dev/null
}

# observe_trust TRUST_FILE DIRECTORY
# The file holds the sign-in, so only this leaves the host: which of the directory's parents are trusted.
observe_trust() {
  find_checkout "$2" || { say absent "$2"; return 0; }
  say directory "$real_directory"
  [ -n "$root" ] && say repository "$root"
  [ -n "$main" ] && say main_worktree "$main"
  [ -e "$1" ] || return 0
  # shellcheck disable=SC2016 # a jq program
  say_output trusted list_trusted "$1" '
    select(. == $main or ((rtrimstr("/") + "/") as $parent | $directory | startswith($parent)))
  ' --arg directory "$real_directory/" --arg main "$main" || say unreadable
}
