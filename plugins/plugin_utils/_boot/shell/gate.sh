#!/bin/sh
# Managed by nodeready.k8s. Its next run replaces any edit.
unit=@unit@
socket=@socket@
protocol=@protocol@
timeout=@timeout@
PATH=$PATH:/opt/bin
. ./probe.sh

# A unit that is not enabled may still be on its way, because another one wants it.
is_expected() {
    [ -S "$socket" ] && return
    facts=$(bounded systemctl show --property=ActiveState,Job,UnitFileState -- "$unit" 2>/dev/null) || return 0
    case $facts in
    *UnitFileState=enabled* | *Job=[1-9]*) return 0 ;;
    *ActiveState=inactive*) return 1 ;;
    esac
}

if ! is_expected; then
    echo "not waiting: $unit is not enabled, and nothing is starting it"
    exit 0
fi

choose_client "$protocol"
tick
started=$now
until ask "$socket"; do
    tick
    if [ $((now - started)) -ge $((timeout * 100)) ]; then
        # <3> is the journal's error priority.
        echo "<3>gave up after $timeout s ($state): $why. The boot goes on; see journalctl -b -u $unit"
        exit 1
    fi
    nap
done
tick
echo "ready after $(((now - started) * 10)) ms: $why"
