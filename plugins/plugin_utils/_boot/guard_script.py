"""The first-boot guard, as text: a kubeadm on PATH that bounds the real one where there is no Ansible or Python.

Its phases, causes and masks are generated from the tables that the kubeadm module uses.
"""

from __future__ import annotations

from collections.abc import Sequence
from shlex import quote

from ...module_utils._kubeadm import masking, record, signatures
from ...module_utils._kubeadm.signatures import Signature
from .probe_script import PROBE_FUNCTIONS

MARKER = "# The first-boot guard of nodeready.k8s."
# From cloud-init 24.3, cloud-final only triggers the stage, and cloud-init-main runs it.
GUARDED_UNITS = ("cloud-final.service", "cloud-init-main.service", "kubeadm.service")

_PASS_THROUGH = r"""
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

command= config= socket= verbose=--v=2 previous= exempt=${NODEREADY_GUARD:-}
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
work=$(mktemp -d "$root/run/nodeready-guard.XXXXXX") && mkfifo "$work/out" "$work/err" || exec "$real" "$@"
"""

_FUNCTIONS = r"""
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
    */dockershim.sock) sockets=$root/run/docker.sock && choose_client docker && return ;;
    ?*) sockets=${socket#unix://} ;;
    *) sockets="$root/run/containerd/containerd.sock $root/run/crio/crio.sock $root/run/cri-dockerd.sock" ;;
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
            set -- ${fields##*) }
            case $family in *" $member "*) ;; *" $2 "* | *" $4 "*) family="$family$member " ;; esac
        done
    done
}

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
blame() {
    [ -z "$cause" ] && said=$(grep -aE -e "$2" "$3" | tail -n 1) && [ -n "$said" ] && cause=$1
}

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
    cause= said=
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
    bounded sh -c 'printf "%s\n" "$1" >>"$2"' sh "nodeready-guard: $line" "$root/dev/console" 2>/dev/null
}

drain() {
    for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
        kill -0 "$copy_out" 2>/dev/null || kill -0 "$copy_err" 2>/dev/null || return
        nap
    done
    kill "$copy_out" "$copy_err" 2>/dev/null
}

interrupt() {
    trap '' HUP INT TERM
    end_family
    drain
    report interrupted "$1" "was interrupted"
    exit "$1"
}
"""

_MAIN = r"""
trap 'rm -rf "$work"' EXIT
: >"$work/raw" >"$work/began"
tick
began=$now started=$(date +%s) phase=runtime timed_out=false cause= said=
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
    phase= cause= said=
    keep succeeded 0
else
    report failed "$code" "exited with $code"
fi
exit "$code"
"""


def guard_script(timeout: int, root: str = "") -> str:
    """`root` moves every path of the script, so that a test can run it in a scratch folder."""
    values = {
        "timeout": str(timeout),
        "root": root,
        "marker": MARKER,
        "units": "|".join(GUARDED_UNITS).replace(".", r"\."),
        "format": str(record.FORMAT),
        "status": root + record.STATUS_PATH,
        "log": root + record.LOG_PATH,
        "pods": " ".join(signatures.CONTROL_PLANE_PODS),
        "noise": signatures.NOISE,
        "etcd_member_addition": signatures.ETCD_MEMBER_ADDITION,
    }
    settings = "".join(f"{name}={quote(value)}\n" for name, value in values.items())
    generated = _mask_function() + _phase_function() + _cause_function()
    head = f"#!/bin/sh\n{MARKER} Its next run replaces any edit.\n"
    return head + settings + _PASS_THROUGH + PROBE_FUNCTIONS + generated + _FUNCTIONS + _MAIN


def _mask_function() -> str:
    pairs = masking.SUBSTITUTIONS
    expressions = "".join(f" \\\n        -e {quote(f's#{pattern}#{replacement}#g')}" for pattern, replacement in pairs)
    return f"\nmask() {{\n    LC_ALL=C sed -E{expressions}\n}}\n"


def _phase_function() -> str:
    marks = signatures.PHASE_MARKS
    lines = [
        'mask <"$work/raw" | grep -avE -e "$noise" >"$work/useful"',
        f'grep -aE -e {quote("|".join(pattern for _, pattern in marks))} "$work/useful" | tail -n 1 >"$work/mark"',
    ]
    lines += [f'grep -aqE -e {quote(pattern)} "$work/mark" && phase={phase} && return' for phase, pattern in marks]
    return _function("find_phase", [*lines, f"phase={signatures.STARTUP}"])


def _cause_function() -> str:
    lines = ["case $phase in"]
    for phase, table in signatures.IN_LOG.items():
        lines.append(f"{phase})")
        if phase == signatures.DISCOVERY:  # It polls, so only its newest error counts.
            anything = quote("|".join(each.pattern for each in table))
            lines.append(f'    grep -aE -e {anything} "$work/useful" | tail -n 1 >"$work/newest"')
        lines += [*_blames(table, "newest" if phase == signatures.DISCOVERY else "useful"), "    ;;"]
    lines += [
        "esac",
        "case $phase in",
        f"{' | '.join(signatures.KUBELET_PHASES)})",
        '    bounded journalctl --boot --unit=kubelet --since="@$started" --lines=600 --output=cat 2>/dev/null |',
        '        mask | grep -avE -e "$noise" >"$work/journal"',
        *_blames(signatures.IN_KUBELET_JOURNAL, "journal"),
        "    blame_crash",
        "    ;;",
        "esac",
    ]
    return _function("find_cause", lines)


def _blames(table: Sequence[Signature], file: str) -> list[str]:
    return [f'    blame {each.rule.id} {quote(each.pattern)} "$work/{file}"' for each in table]


def _function(name: str, lines: Sequence[str]) -> str:
    return f"\n{name}() {{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"
