# shellcheck shell=dash
# For the plugin and the theme, whose files lie in folders of their own.

# What a killed transaction has staged does not count.
holds_files() {
  local entry
  for entry in "$1"/* "$1"/.[!.]*; do
    if [ -d "$entry" ] && [ ! -L "$entry" ]; then
      holds_files "$entry" && return
    elif [ -e "$entry" ] && [ "${entry%.fleet-new}" = "$entry" ]; then
      return
    fi
  done
  return 1
}

# observe_saved_theme TRUST_FILE. The file holds the sign-in, so only this member leaves the host.
observe_saved_theme() {
  expand_home "$1"
  [ ! -f "$expanded" ] || say_output theme jq -j '.theme | strings' "$expanded" 2>/dev/null
}

# delete_with_folders PATH FOLDER...: those too, where they are then empty.
delete_with_folders() {
  local path="$1" folder
  shift
  require_lock || return
  for folder; do prune_later "$folder"; done
  delete "$path"
}
