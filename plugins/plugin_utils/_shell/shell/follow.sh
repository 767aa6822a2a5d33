# shellcheck shell=sh disable=SC2154 # main.sh and paths.sh set the variables.
## Fetching what the settings name, as _collect/named.py does. It decides nothing: a miss costs a round trip.

settings='' outlines='' unit_folders=''
names_awk=@names_awk@

want_settings() { each_in_tree read_and_follow "$1"; }
read_and_follow() { want_read "$1" && is_new "followed $real" && settings=$settings.$real$nl; }

want_units() {
    resolve "$1" && [ -d "./$real" ] && is_new "units $real" || return 0
    unit_folders=$unit_folders$real$nl
    want_tree "$real"
}

want_unit() {
    for place in $unit_folders; do
        if [ -e ".$place/$1" ] || [ -L ".$place/$1" ]; then want_settings "$place/$1"; fi
        if [ -e ".$place/$1.d" ] || [ -L ".$place/$1.d" ]; then want_settings "$place/$1.d"; fi
    done
}

# each_in ACTION PATH: for a file, or for each name in a folder.
each_in() {
    if resolve "$2" && [ -d "./$real" ]; then matching "$1" "$real/*"; else "$1" "$2"; fi
}

want_named() { want_stat "$1" && want_pem "$1"; }
want_outlines() { each_in outline_or_program "$1"; }
outline_or_program() { want_stat "$1" && want_outline "$1"; }
want_programs() { each_in want_stat "$1"; }
want_registries() { each_in registry "$1"; }
registry() { each_in registry_file "$1"; }

registry_file() {
    case $1 in
    */hosts.toml) read_and_follow "$1" ;;
    *) want_named "$1" ;;
    esac
}

# Each line of the input is what a path holds, and that path.
# shellcheck disable=SC2086 # One a line.
visit() {
    for line in $1; do
        if is_new "visited $line"; then matching "want_${line%% *}" "${line#* }"; fi
    done
}

# shellcheck disable=SC2120 # follow_names passes files.
names_in() { awk -v holds=@holds@ "$names_awk" "$@" | head -n 5000; }

# shellcheck disable=SC2086 # Each holds one path a line.
follow_names() {
    for _ in 1 2 3 4 5 6 7 8; do
        [ "$settings$outlines" ] || return 0
        set -- $settings outline=1 $outlines
        settings='' outlines=''
        visit "$(names_in "$@")"
    done
}
