# shellcheck shell=bash
# Drawing a line only to show it. In a preview the script runs no command segment and no wrapped line.

# draw_line SECONDS PAYLOAD COMMAND
draw_line() {
  FLEET_STATE=/dev/null FLEET_TRIAL=preview run_limited "$1" "$3" "$2"
  [[ $code == 0 ]] && say line "$output"
}

# draw_line_of_text SECONDS PAYLOAD SCRIPT OPTIONS, for a script that is in no file.
draw_line_of_text() {
  # shellcheck disable=SC2016 # for the inner shell
  FLEET_SCRIPT=$3 draw_line "$1" "$2" 'exec bash --norc -c "$FLEET_SCRIPT" script '"$4"
}
