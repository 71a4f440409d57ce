# shellcheck shell=dash
# Leave a request for the status line script, and wait for the payload that it answers with.

# capture_payload SECONDS
capture_payload() {
  local folder="$state_dir/capture" limit=$(($(date +%s) + $1))
  local waiter='' born=''
  { read -r waiter born <"$folder/waiter"; } 2>/dev/null
  if [ -n "$waiter" ] && process_birth "$waiter" && [ "$birth" = "$born" ]; then
    say busy
    return
  fi
  umask 077
  clean_up=end_capture
  end_capture
  process_birth $$
  attempt "$folder" mkdir "$folder" && write_file "$folder/waiter" "$$ $birth" &&
    write_file "$folder/request" '' || return 0
  while [ ! -e "$folder/answer" ] && [ "$(date +%s)" -le "$limit" ]; do
    # Writing is how a lost connection is noticed.
    say_output waiting :
    nap
  done
  [ -e "$folder/answer" ] || return 0
  say_output payload cat "$folder/answer"
}

end_capture() {
  rm -rf "$state_dir/capture"
}
