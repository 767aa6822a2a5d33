# shellcheck shell=sh disable=SC2154 # main.sh and paths.sh set the variables.
## The operations of _collect/prefetch.py. Key material and password hashes stay here.

files=''
outline_awk=@outline_awk@
mask_awk=@mask_awk@
cloud_cfg_awk=@cloud_cfg_awk@
log_awk=@log_awk@

# Sets $real. Succeeds for a regular file that may be read.
regular() {
    resolve "$1" && [ -f ".$real" ] || return
    [ -r ".$real" ] || { tell denied "$real" && return 1; }
}

# summary KIND PATH
summary() { regular "$2" && is_new "$1 $real" && answer "$1" "$real"; }

want_stat() { if resolve "$1" && [ -f ".$real" ] && [ -x ".$real" ]; then want_program "$real"; fi; }
want_pem() { summary pem "$1"; }
want_modules() { summary modules "$1"; }
want_stamps() { summary stamps "$1"; }
want_backup() { summary backup "$1"; }
want_cloud_cfg() { summary cloud_cfg "$1"; }
want_tail() { summary tail "$1"; }
want_outline() { summary outline "$1" && outlines=$outlines.$real$nl; }

want_program() {
    summary program "$1" && [ -s ".$real" ] || return 0
    for loader in $(head -c 4096 ".$real" | grep -aoE -m 1 '^#![[:blank:]]*/[[:alnum:]_./+-]+|/[[:alnum:]_./-]*/ld[[:alnum:]_.-]+'); do
        want_stat "/${loader#*/}"
    done
}

want_list() {
    resolve "$1" && [ -d "./$real" ] || return 0
    note_folder "$real"
    beneath "$real" -maxdepth 1 -type l
    for link in $found; do resolve "${link#.}"; done
}

want_read() {
    regular "$1" || return
    case $real in
    */shadow- | */gshadow-) tell withheld "$real" && return 1 ;;
    */shadow | */gshadow | /etc/passwd | /etc/group | /usr/lib/passwd | /usr/lib/group | \
        /usr/share/baselayout/passwd | /usr/share/baselayout/group | /var/lib/extrausers/passwd | \
        /var/lib/extrausers/group | */NetworkManager/system-connections/* | /etc/sysconfig/network-scripts/ifcfg-* | \
        /etc/network/interfaces | /etc/network/interfaces.d/* | /etc/dhclient.conf | /etc/dhcp/dhclient.conf)
        summary masked "$real"
        return 1
        ;;
    */netplan/*) ! grep -qazE "(password|keys?|pin|psk|secret|passthrough)[\"']?[[:space:]]*:" ".$real" ||
        { tell withheld "$real" && return 1; } ;;
    esac
    case $real in
    *"$nl"*) send_contents ".$real" && return 1 ;;
    *) files=$files.$real$nl ;;
    esac
}

want_tree() { each_in_tree want_read "$1"; }

# each_in_tree ACTION PATH: for a file, or for every file under a folder.
each_in_tree() {
    resolve "$2" || return 0
    [ -d "./$real" ] || { "$1" "$real" && return 0 || return 0; }
    set -- "$1" "$real"
    beneath "$2" -type d
    for folder in $found; do note_folder "${folder#./}"; done
    beneath "$2" ! -type d
    for file in $found; do "$1" "${file#./}"; done
}

ask_label() { stat -c %C ".$1"; }
ask_modules() { grep -aoE @modules_pattern@ ".$1" || :; }
lines_of() { head -c @file_bytes@ ".$1" && echo; }
ask_masked() { lines_of "$1" | path=$1 awk "$mask_awk"; }
ask_outline() { lines_of "$1" | awk -v kept=@kept_keys@ -v reveal="${2-0}" "$outline_awk"; }
ask_backup() { sed -E 's/("data": *")[^"]+/\1x/g' ".$1"; }
ask_cloud_cfg() { head -c @file_bytes@ ".$1" | awk "$cloud_cfg_awk"; }
ask_tail() { tail -c 262144 ".$1" | awk "$log_awk"; }

ask_pem() {
    head -c @file_bytes@ ".$1" |
        grep -azoE -e '-----BEGIN (CERTIFICATE-----[A-Za-z0-9+/=[:space:]]*-----END CERTIFICATE|[A-Z ]*PRIVATE KEY)-----' || :
}

# An ELF file's header, or a script's interpreter without the script.
ask_program() {
    [ ! -s ".$1" ] || head -c 4096 ".$1" |
        sed -e '1{/^\x7fELF/!{' -e 's/^\(#![[:blank:]]*[^[:blank:]]*\)\?.*/\1/' -e 'q' -e '}}'
}

# The strings in a program that may be its version, or tell which specs an Ignition reads.
## They keep their order. A number from the source gets a space, or it would pass for one that the linker set.
ask_stamps() {
    number='[0-9]{1,2}\.[0-9]{1,2}\.[0-9]{1,3}'
    others="$number\\+unknown|/config/v[23]_[0-9]{1,2}/types"
    timeout 20 grep -azoE "^v?$number([-+~][[:alnum:]_.+~-]{1,60})?\$|$others" ".$1" |
        tr '\0' '\n' | awk '!seen[$0]++ { sub(/\+unknown$/, "& "); print }' | tr '\n' '\0' | head -c 65536
}

# Of dpkg's database, the packages that are named.
want_packages() {
    regular /var/lib/dpkg/status && package_names=$* && answer packages "$real" || return 0
    for package; do want_read "/var/lib/dpkg/info/$package.list"; done
}

ask_packages() {
    names=$nl$package_names$nl awk '/^Package: / { wanted = index(ENVIRON["names"], "\n" $2 "\n") }
        wanted && /^(Package: |Status: |Version: |$)/' ".$1"
}

send_folders() {
    for folder; do [ -r "$folder" ] && [ -x "$folder" ] || tell closed "${folder#./}"; done
    begin entries
    printf '%s\0' "$@" | xargs -0 sh -c \
        'timeout 20 find "$@" -maxdepth 1 -printf "%d %y %m %U %G %s %T@ %n\0%p\0%l\0"; [ $? -ne 124 ]' sh
    end "$?"
}

send_contents() {
    begin keys
    small "$@" | xargs -0r grep -lZE @key_material@
    end 0
    begin contents
    small "$@" | xargs -0r grep -LZE @key_material@ | tar -cf - --null --no-unquote --no-recursion --hard-dereference -T -
    end 0
}

# shellcheck disable=SC2016 # The inner sh expands it.
small() {
    printf '%s\0' "$@" | sort -zu | xargs -0 sh -c 'find "$@" -maxdepth 0 -size -$0c -print0' @file_bytes@
}

# shellcheck disable=SC2086 # Each holds one path a line.
send_files() {
    [ -z "$files" ] || send_contents $files
    [ -z "$folders" ] || send_folders $folders
}
