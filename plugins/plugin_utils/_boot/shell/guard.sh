#!/bin/sh
# The first-boot guard of nodeready.k8s. Its next run replaces any edit.
timeout=@timeout@
root=@root@
marker=@marker@
units=@units@
format=@format@
status=@status@
log=@log@
pods=@pods@
noise=@noise@
advice=@advice@
etcd_member_addition=@etcd_member_addition@

real=
IFS=:
for folder in $PATH "$root/usr/bin" "$root/opt/bin"; do
    if [ -f "$folder/kubeadm" ] && [ -x "$folder/kubeadm" ] && ! head -c 80 "$folder/kubeadm" | grep -qF "$marker"; then
        real=$folder/kubeadm
        break
    fi
done
unset IFS
if [ -z "$real" ]; then
    echo "nodeready-guard: kubeadm is not installed" >&2
    exit 127
fi

command='' config='' socket='' verbose=--v=2 previous='' exempt=${NODEREADY_GUARD:-}
for word; do
    case $previous in --config | --cri-socket | --rootfs | --log-file | --v | -v) word=$previous=$word ;; esac
    case $word in
    --config=*) config=${word#*=} ;;
    --cri-socket=*) socket=${word#*=} ;;
    --v=[1-9]* | -v=[1-9]* | -v[1-9]*) verbose= ;;
    phase | --help | -h | --dry-run | --dry-run=true) exempt=off ;;
    -*) ;;
    *) command=${command:-$word} ;;
    esac
    previous=$word
done
case $command:$exempt in init: | join:) ;; *) exec "$real" "$@" ;; esac
grep -qsE "/($units)(/|\$)" "$root/proc/self/cgroup" || exec "$real" "$@"
# A guard that cannot work must not be why a node fails.
# shellcheck disable=SC2015 # Either failure hands over.
work=$(mktemp -d "$root/run/nodeready-guard.XXXXXX") && mkfifo "$work/out" "$work/err" || exec "$real" "$@"
. ./probe.sh

mask() {
    LC_ALL=C sed -E @mask_expressions@
}

useful() { mask | sed -E "s/$advice//" | grep -avE -e "$noise"; }

find_phase() {
    useful <"$work/raw" >"$work/useful"
    grep -aE -e @any_phase_mark@ "$work/useful" | tail -n 1 >"$work/mark"
    @phase_tests@
    phase=@startup@
}

find_cause() {
    # Discovery polls, so only its newest error counts.
    grep -aE -e @any_discovery_error@ "$work/useful" | tail -n 1 >"$work/newest"
    @log_blames@
    case $phase in
    @kubelet_phases@)
        bounded journalctl --boot --unit=kubelet --since="@$started" --lines=600 --output=cat 2>/dev/null |
            useful >"$work/journal"
        @journal_blames@
        blame_crash
        ;;
    esac
}

expired() { tick && [ $((now - began)) -ge $(($1 * 100)) ]; }

runtime_answers() {
    best=no_socket best_why=
    for each in $sockets; do
        ask "$each" && return
        if [ -z "$best_why" ] || [ "$state" != no_socket ]; then best=$state best_why=$why; fi
    done
    state=$best why=$best_why
    return 1
}

choose_sockets() {
    if [ -z "$socket" ] && [ -f "$config" ]; then
        socket=$(sed -n 's/^ *criSocket: *\([^ #]*\).*/\1/p' "$config" | tr -d "\"'\r" | tail -n 1)
    fi
    if [ -z "$socket" ] && have dockerd; then
        case $(bounded "$real" version --output=short) in v1.1?.* | v1.2[0-3].*) socket=/dockershim.sock ;; esac
    fi
    case $socket in
    */dockershim.sock) sockets=@docker_socket@ && choose_client docker && return ;;
    ?*) sockets=${socket#unix://} ;;
    *) sockets=@cri_sockets@ ;;
    esac
    choose_client cri
}

# Sets $family to kubeadm and its descendants, with those that have lost their parent but not left its session.
find_family() {
    family=" $child " known=
    while [ "$family" != "$known" ]; do
        known=$family
        for stat in /proc/[0-9]*/stat; do
            read -r fields 2>/dev/null <"$stat" || continue
            member=${fields%% *}
            # shellcheck disable=SC2086 # It is split into its fields.
            set -- ${fields##*) }
            case $family in *" $member "*) ;; *" $2 "* | *" $4 "*) family="$family$member " ;; esac
        done
    done
}

# shellcheck disable=SC2086 # $family is a list of process ids.
end_family() {
    find_family
    kill -TERM $family 2>/dev/null
    kill -CONT $family 2>/dev/null
    sleep 1
    earlier=$family
    find_family
    kill -KILL $earlier $family 2>/dev/null
}

# blame CAUSE PATTERN FILE: the first call that matches decides.
# shellcheck disable=SC2329 # The generated lines call it.
blame() {
    [ -z "$cause" ] && said=$(grep -aE -e "$2" "$3" | tail -n 1) && [ -n "$said" ] && cause=$1
}

# shellcheck disable=SC2012,SC2046 # The kubelet's names have no spaces.
blame_crash() {
    for pod in $pods; do
        # The kubelet numbers a container's logs by its restarts, and keeps only the newest.
        set -- $(find "$root"/var/log/pods/kube-system_"$pod"-*/"$pod" -name '*.log' -newer "$work/began" 2>/dev/null)
        case $cause:$* in :*/"$pod"/[1-9]*.log*)
            cause=kubeadm.control_plane_crashing
            said="$pod keeps exiting: $(tail -n 1 "$(ls -tr "$@" | head -n 1)" | cut -d ' ' -f 4- | mask)"
        esac
    done
}

diagnose() {
    find_phase
    cause='' said=''
    if [ "$phase" != discovery ] && ! runtime_answers; then
        cause=kubeadm.runtime_not_ready said=$why
        [ "$state" = cri_disabled ] && cause=kubeadm.cri_disabled
    fi
    find_cause
    [ -n "$cause" ] && return
    said=$(grep -a '^error' "$work/useful" | head -n 1)
    said=${said:-$(tail -n 1 "$work/useful")}
    case $1:$timed_out:$phase in
    overdue:*) cause=kubeadm.etcd_join_overdue ;;
    interrupted:*) cause=kubeadm.interrupted ;;
    *:true:image-pull) cause=kubeadm.image_pull_stalled ;;
    *:true:*) cause=kubeadm.timed_out ;;
    *) cause=kubeadm.failed ;;
    esac
}

# keep STATE EXIT_CODE: writes the log and the status file.
keep() (
    umask 077
    mkdir -p "${log%/*}" "${status%/*}"
    rm -f "$log"
    mask <"$work/raw" >"$log"
    read -r boot_id </proc/sys/kernel/random/boot_id
    stamp=$(stat -L -c %Y "$root/etc/kubernetes/kubelet.conf" 2>/dev/null)
    cat >"$status.new" <<END && mv -f "$status.new" "$status"
{
  "format": $format,
  "state": "$1",
  "command": "$command",
  "source": "guard",
  "started": $started,
  "pid": $$,
  "boot_id": "$boot_id",
  "phase": "$phase",
  "timed_out": $timed_out,
  "exit_code": $2,
  "cause": "$cause",
  "message": "$(printf %s "$said" | sed 's/[\\"]/\\&/g')",
  "kubelet_conf": ${stamp:-0}
}
END
)

# report STATE EXIT_CODE WHAT_HAPPENED
report() {
    diagnose "$1"
    said=$(printf %s "$said" | sed -E 's/^[IWEF][0-9]{4} [^]]*\] //' | LC_ALL=C tr -c ' -~' ' ' | cut -c 1-1000)
    case $1 in overdue) keep overdue "$2" ;; *) keep failed "$2" ;; esac
    line="kubeadm $command $3 in phase $phase. Likely cause: $cause: $said"
    printf 'nodeready-guard: %s\n' "$line" >&2
    printf '%s\n' "$line" | bounded systemd-cat --identifier=nodeready-guard --priority=err 2>/dev/null
    # shellcheck disable=SC2016 # The inner shell expands them.
    bounded sh -c 'printf "%s\n" "$1" >>"$2"' sh "nodeready-guard: $line" "$root/dev/console" 2>/dev/null
}

drain() {
    for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
        kill -0 "$copy_out" 2>/dev/null || kill -0 "$copy_err" 2>/dev/null || return
        nap
    done
    kill "$copy_out" "$copy_err" 2>/dev/null
}

# shellcheck disable=SC2329 # The traps call it.
interrupt() {
    trap '' HUP INT TERM
    end_family
    drain
    report interrupted "$1" "was interrupted"
    exit "$1"
}

trap 'rm -rf "$work"' EXIT
: >"$work/raw"
: >"$work/began"
tick
began=$now started=$(date +%s) phase=runtime timed_out=false cause='' said=''
keep running 0

# User data often restarts the runtime after the boot gate. If it never answers, kubeadm has the last word.
choose_sockets
until runtime_answers || expired $((timeout < 240 ? timeout / 2 : 120)); do nap; done

tee -a "$work/raw" <"$work/out" &
copy_out=$!
tee -a "$work/raw" <"$work/err" >&2 &
copy_err=$!
session=
have setsid && session=setsid
# Without some verbosity kubeadm is silent in discovery, and about its etcd member until that has been added.
{ NODEREADY_GUARD=off $session "$real" "$@" $verbose <&3 3<&- >"$work/out" 2>"$work/err" & } 3<&0
child=$!
trap 'interrupt 129' HUP
trap 'interrupt 130' INT
trap 'interrupt 143' TERM

kept=$now
while kill -0 "$child" 2>/dev/null && ! expired "$timeout"; do
    if [ $((now - kept)) -ge 1000 ]; then # so that a reboot does not take the log with it
        kept=$now
        find_phase
        keep running 0
    fi
    nap
done
# Stopped first, so that it cannot begin an etcd join between the look at its output and the kill.
if kill -STOP "$child" 2>/dev/null; then
    timed_out=true
    sleep 1
    if ! grep -aqE -e "$etcd_member_addition" "$work/raw"; then
        end_family
        drain
        report failed 124 "was ended after $timeout s"
        exit 124
    fi
    kill -CONT "$child"
    report overdue 0 "was left running after $timeout s"
    timed_out=false
fi
wait "$child"
code=$?
trap - HUP INT TERM
drain
if [ "$code" = 0 ]; then
    phase='' cause='' said=''
    keep succeeded 0
else
    report failed "$code" "exited with $code"
fi
exit "$code"
