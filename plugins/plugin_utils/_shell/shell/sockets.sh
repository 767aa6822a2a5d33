# shellcheck shell=sh disable=SC2154 # main.sh sets the variables.
## The questions of _cri/ and _live/runtime.py, through curl. The controller reads the answers.

fetch() { curl -q --silent --show-error --max-time @answer_seconds@ --max-filesize 33554432 "$@"; }

# ask_http URL [OPTION...]: the body, and the status in a last line.
ask_http() { fetch --noproxy '*' --globoff --write-out '\n%{http_code}' --url "$@"; }

reachable() {
    [ -e "$1" ] || { echo 'No such file or directory' >&2 && return 7; }
    [ -w "$1" ] || { echo 'Permission denied' >&2 && return 7; }
}

ask_rest() { reachable "$1" && ask_http "http://localhost$2" --unix-socket "$1"; }

# grpc SOCKET TARGET REQUEST: the request and the body are in base64. Sets $reply to the headers, curl's errors, and the body.
grpc() {
    ## With CRI off, the runtime may close the stream while curl is still sending, and curl then drops the answer.
    for _ in 1 2 3 4 5 6 7 8; do
        reply=$({
            body=$({
                reachable "$1" && printf %s "$3" | base64 -d | fetch --noproxy '*' --unix-socket "$1" \
                    --http2-prior-knowledge --data-binary @- --header 'content-type: application/grpc' \
                    --header 'te: trailers' --dump-header /dev/fd/2 "http://localhost$2"
                echo "curl-status: $?" >&2
            } | base64 -w 0)
            printf '\n%s.' "$body"
        } 2>&1)
        case $reply in *grpc-status:*) break ;; *'curl-status: 92'* | *'curl-status: 55'*) ;; *) break ;; esac
    done
    begin grpc "$@" && printf %s "$reply" && end 0
}

replied() { case $reply in *"grpc-status: $1"[!0-9]*) ;; *) return 1 ;; esac }

# in_reply PATTERN: each match in the last answer's bytes.
in_reply() { printf %s "$reply" | sed -n '$s/\.$//p' | base64 -d | grep -aoE "$1" | sort -u; }

# call SERVICE/METHOD [FORMAT [ARGUMENT]]: the format gives the request's length, in one byte, and the request.
call() {
    # shellcheck disable=SC2059 # The format holds the bytes.
    request=$(printf "\\0\\0\\0\\0${2-\\0}" ${3+"$3"} | base64 -w 0)
    grpc "$socket" "/runtime.v1.$1" "$request"
    if replied 12; then grpc "$socket" "/runtime.v1alpha2.$1" "$request"; fi
}

# Everything that an audit asks a runtime, since each question depends on the answer before it.
want_cri() {
    is_new "cri $1" || return 0
    socket=$1
    call RuntimeService/Version
    if replied 12; then grpc "$1" /containerd.services.introspection.v1.Introspection/Plugins AAAAAAA= && return; fi
    replied 0 || return 0
    call RuntimeService/RuntimeConfig
    ## CRI-O before 1.28 tells its driver only here.
    replied 0 || answer rest "$1" /info
    call RuntimeService/Status '\2\10\1'
    call ImageService/ListImages
    call RuntimeService/ListPodSandbox '\4\12\2\22\0'
    call RuntimeService/ListPodSandbox
    for hash in $(in_reply 'kubernetes\.io/config\.hash. [0-9a-f]{32}' | head -n 32); do want_static_pod "${hash#* }"; done
}

want_static_pod() {
    call RuntimeService/ListContainers '\75\12\73\42\71\12\25io.kubernetes.pod.uid\22\40%s' "$1"
    ## A container's id is its first field, whose tag and length read as a line break and an @.
    for id in $(in_reply '^@[0-9a-f]{64}' | head -n 16); do
        call RuntimeService/ContainerStatus '\102\12%s' "$id"
        for log in $(in_reply '/var/log/pods/[[:alnum:]_./-]+\.log'); do want_tail "$log"; done
    done
}

want_docker() {
    is_new "docker $1" || return 0
    answer rest "$1" /_ping
    [ -z "$error" ] || return 0
    for target in /version /info @docker_sandboxes@; do answer rest "$1" "$target"; done
}
