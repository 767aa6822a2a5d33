# shellcheck shell=sh disable=SC2154 # main.sh and files.sh set the variables.
## What _live/system.py asks of a running node.

settle_seconds=@settle_seconds@

is_booted() {
    # shellcheck disable=SC3013 # POSIX has it since 2024, and every sh had it before.
    [ "$PWD" = / ] && [ -d /run/systemd/system ] && { [ / -ef /proc/1/root ] || [ ! -e /proc/1/root ]; }
}

if_booted() { if is_booted; then "$@"; fi; }

# ask_run SECONDS PROGRAM ARGUMENT...
ask_run() {
    have "$2" || return 127
    output=$(timeout -s KILL "$@")
    set -- "$?"
    printf '%s\n' "$output" | awk "$log_awk"
    return "$1"
}

# want_rpms FORMAT PACKAGE...
want_rpms() {
    [ "$PWD" = / ] && have rpm || return 0
    format=$1 && shift
    for package; do answer run 10 rpm --query --queryformat "$format" "$package"; done
}

# For /proc and /sys.
ask_kind() { if [ -d "$1" ]; then echo dir; elif [ -f "$1" ]; then echo file; fi; }
ask_names() { find "$1/" -mindepth 1 -maxdepth 1 -printf '%f\0'; }

ask_kernel() {
    case $1 in
    */environ) grep -azE '^(HTTPS_PROXY|https_proxy|NO_PROXY|no_proxy)=' "$1" || { [ $? -eq 1 ] && printf 'x=\0'; } ;;
    /proc/*/root/* | /proc/*/cwd/* | /proc/*/fd/* | /proc/kcore | /proc/kmsg) return 1 ;;
    *) timeout 3 head -c 16777216 "$1" ;;
    esac
}

ask_usage() { timeout 3 stat -f -c '%S %b %a %c %d' "$1"; }
ask_descriptors() { find "/proc/$1/fd" -type l -printf '%f %l\n' | sort -n | head -n 64 | grep ' socket:'; }

ask_clock() {
    date +%s.%N && cat /proc/uptime
    getconf CLK_TCK || echo 100
    cat /proc/loadavg && grep -c '^cpu[0-9]' /proc/stat
}

ask_cgroups() {
    set +f
    printf '%s\0' /proc/[0-9]*/cgroup | xargs -0 grep -hs kubepods | sort -u
}

systemctl_show() { timeout -s KILL 10 systemctl show "$@"; }

# A daemon that refuses its settings is alive for a moment first.
wait_for_young() {
    for pid in $(systemctl_show --property=MainPID -- "$@" | sed -n 's/^MainPID=\([1-9]\)/\1/p'); do
        while [ $((naps += 1)) -le $((settle_seconds * 10)) ] && is_young "$pid"; do sleep 0.1; done
    done
}

is_young() {
    awk -v least="$settle_seconds" 'NR == 1 { now = $1 } NR == 2 { sub(/.*\) /, ""); young = now - $20 / 100 < least }
        END { exit !young }' /proc/uptime "/proc/$1/stat"
}

# want_services PROPERTIES UNIT...: sets $running to a line with the name and process of each unit that has one.
want_services() {
    properties=$1 && shift
    begin show
    shown=$(systemctl_show "--property=$properties" -- "$@" 2>&1)
    set -- "$?"
    printf '%s\n' "$shown" | awk "$log_awk"
    end "$1"
    answer clock
    running=$(printf '%s\n\n' "$shown" | awk -F = '$1 == "Id" { id = $2 } $1 == "MainPID" { pid = $2 }
        !NF { if (pid > 0) print id, pid; pid = 0 }' | sort -u)
    for pid in 1 $running; do
        pid=${pid#* }
        answer kernel "/proc/$pid/stat"
        [ "$pid" != 1 ] || continue
        answer kernel "/proc/$pid/cmdline"
        answer kernel "/proc/$pid/environ"
        answer descriptors "$pid"
        visit "$(tr '\0' ' ' <"/proc/$pid/cmdline" | names_in)"
    done
}

# Only a running daemon is asked, since connecting would start one that is socket-activated.
if_running() { case $nl$running in *"$nl$1 "*) shift && "$@" ;; esac }
