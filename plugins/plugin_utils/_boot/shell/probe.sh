# shellcheck shell=sh
## The probe of _cri/probe.py, for the first boot, where there may be no Python.

have() { command -v "$1" >/dev/null 2>&1; }

# Sets $now to hundredths of a second since boot. The wall clock often jumps during a first boot.
tick() {
    read -r now _ </proc/uptime
    now=$((${now%.*} * 100 + 1${now#*.} - 100))
}

nap() { sleep 0.1 2>/dev/null || sleep 1; }

bounded() {
    if have timeout; then timeout -s KILL 4 "$@"; else "$@"; fi
}

# choose_client PROTOCOL: sets $client.
choose_client() {
    case $1:$(curl -q --version 2>/dev/null) in
    cri:*HTTP2*UnixSockets* | docker:*UnixSockets*) client=curl_$1 ;;
    docker:*) if have docker; then client=docker; else client=none; fi ;;
    *) if have crictl; then client=crictl; elif have ctr; then client=ctr; else client=none; fi ;;
    esac
}

curl_socket() { curl -q --silent --show-error --noproxy '*' --max-time 3 --unix-socket "$@" 2>&1; }

ask_curl_cri() {
    for api in v1 v1alpha2; do
        # With CRI off the answer is HTTP 200 and curl succeeds: only grpc-status tells.
        reply=$(printf '\000\000\000\000\000' | curl_socket "$1" --http2-prior-knowledge --data-binary @- \
            --header 'content-type: application/grpc' --header 'te: trailers' --dump-header - --output /dev/null \
            "http://localhost/runtime.$api.RuntimeService/Version")
        case $reply in
        *'grpc-status: 0'*) state=ready && return ;;
        *'grpc-status: 12'*) ;;
        *grpc-message:*) reply=${reply#*grpc-message: } && return ;;
        *) return ;;
        esac
    done
    state=cri_disabled
}

ask_curl_docker() {
    reply=$(curl_socket "$1" --fail http://localhost/_ping) && state=ready
}

ask_crictl() {
    reply=$(bounded crictl --runtime-endpoint "unix://$1" --timeout 3s version 2>&1) && state=ready && return
    case $reply in *Unimplemented*) state=cri_disabled ;; esac
}

ask_ctr() {
    reply=$(bounded ctr --address "$1" --connect-timeout 3s --timeout 3s plugins ls \
        'type==io.containerd.grpc.v1,id==cri' 2>&1) || return
    case $reply in *' ok'*) state=ready ;; *) state=cri_disabled ;; esac
}

ask_docker() {
    reply=$(bounded docker --host "unix://$1" version 2>&1 >/dev/null) && state=ready
}

ask_none() { state=ready; }

# ask SOCKET: sets $state (ready, no_socket, no_answer or cri_disabled) and $why, and succeeds when ready.
# shellcheck disable=SC2034 # The caller reads $why.
ask() {
    last_state=${state-} state=no_socket reply=
    if [ -S "$1" ]; then
        state=no_answer
        "ask_$client" "$1"
    fi
    # With CRI off, the runtime may close the stream while curl is still sending, and curl then drops the answer.
    case $last_state:$state:$reply in
    cri_disabled:no_answer:*'curl: (92)'* | cri_disabled:no_answer:*'curl: (55)'*) state=cri_disabled ;;
    esac
    case $state:$client in
    ready:none) why="$1 exists; there is no curl with HTTP/2, crictl, ctr or docker to ask it with" ;;
    ready:*) why="$1 answers" ;;
    no_socket:*) why="$1 does not exist" ;;
    no_answer:*) why="$1 exists but gives no answer (${reply%%[![:print:]]*})" ;;
    *) why="$1: @cri_disabled@" ;;
    esac
    [ "$state" = ready ]
}
