# shellcheck shell=sh
## Answers the controller's questions about a node. It changes nothing, and keeps nothing on the node's disk.
## ../answers.py reads what it prints.
set -f
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin LC_ALL=C SYSTEMD_PAGER='' TZ=UTC
export PATH LC_ALL SYSTEMD_PAGER TZ
root=@root@ mark=@mark@
nl='
'
IFS=$nl

have() { command -v "$1" >/dev/null 2>&1; }

# A record is the question, the bytes of its answer, a status and an error.
begin() { printf '\0%s\0' "$mark" && printf '%s\0' "$#" "$@"; }
end() { printf '\0%s\0%s\0%s' "$mark" "$1" "${2-}"; }
tell() { begin "$@" && end 0; }

# answer KIND ARGUMENT...: what ask_KIND prints.
answer() {
    begin "$@"
    { error=$(kind=$1 && shift && "ask_$kind" "$@" 2>&1 >&3); } 3>&1
    end "$?" "$error"
}

# Succeeds only the first time that it is given this text.
is_new() {
    case $seen in *"$nl$1$nl"*) return 1 ;; esac
    seen=$seen$1$nl
}

. ./paths.sh
. ./files.sh
. ./follow.sh
. ./running.sh
. ./sockets.sh
. ./api.sh

main() {
    seen=$nl
    case $root in \~ | \~/*) root=$HOME${root#?} ;; esac
    if [ -z "$root" ] || ! cd -P -- "$root"; then
        tell no_root
        return
    fi
    [ "$PWD" != / ] || tell live
    if is_booted; then tell booted; fi
    eval @calls@
    follow_names
    send_files
}

for tool in awk base64 date find grep gzip head readlink sed sort stat tail tar timeout xargs; do
    have "$tool" || missing="${missing-} $tool"
done
echo "$mark${missing-}"
## The text form survives a terminal, which become may ask for.
[ "${missing-}" ] || { main && tell finished; } </dev/null 2>/dev/null | head -c @most_bytes@ | gzip -1 | base64
echo "$mark"
