# shellcheck shell=dash
# Facts about an agent's program, and about the settings that can overrule the user's. Nothing here writes.

# observe_client NAME FOLDER SECONDS
observe_client() {
  local directory places="$PATH:$HOME/$2/local:$HOME/.npm-global/bin:$HOME/.bun/bin:$HOME/.volta/bin"
  local nvm=
  for directory in "$HOME"/.nvm/versions/node/*/bin; do nvm=:$directory$nvm; done
  find_program "$1" "$places$nvm" || return 0
  say program "$found"
  in_bash ask_version "$3" "$found" 2>/dev/null
  return 0
}

# observe_managed SIZE_LIMIT DIRECTORY...: each file in the order that the client reads them.
observe_managed() {
  local limit="$1" directory file
  shift
  for directory; do
    directory=$system_root$directory
    for file in "$directory/managed-settings.json" "$directory"/managed-settings.d/*.json; do
      [ -e "$file" ] || continue
      say file "$file"
      if [ -r "$file" ] && [ "$(($(wc -c <"$file")))" -le "$limit" ]; then
        say_output content cat "$file"
      else
        say unreadable
      fi
    done
    [ -e "$directory/managed-mcp.json" ] && say starts_programs "$directory/managed-mcp.json"
  done
  return 0
}

# observe_trust TRUST_FILE DIRECTORY
# The file holds the sign-in, so only this leaves the host: which of the directory's parents are trusted.
observe_trust() {
  local directory root main=
  cd -P "$2" 2>/dev/null || { say absent "$2"; return 0; }
  directory=$PWD
  go_home
  say directory "$directory"
  root=$directory
  while [ -n "$root" ] && [ ! -e "$root/.git" ]; do root=${root%/*}; done
  [ -n "$root" ] && say repository "$root"
  if [ -f "$root/.git" ] && read -r _ main <"$root/.git"; then
    main=${main%/.git/worktrees/*}
    say main_worktree "$main"
  fi
  [ -e "$1" ] || return 0
  # shellcheck disable=SC2016 # a jq program
  say_output trusted jq -r --arg directory "$directory/" --arg main "$main" '
    .projects | objects | to_entries[] | select(.value | objects | .hasTrustDialogAccepted == true) | .key
    | select(. == $main or ((rtrimstr("/") + "/") as $parent | $directory | startswith($parent)))
  ' "$1" 2>/dev/null || say unreadable
}
